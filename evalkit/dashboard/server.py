"""Starts the server."""

import socket
from collections.abc import Callable
from pathlib import Path

import uvicorn

from evalkit.dashboard.acting import Acting
from evalkit.dashboard.app import create_app
from evalkit.dashboard.guard import is_loopback
from evalkit.dashboard.local import LocalRuns
from evalkit.dashboard.reading import Reading
from evalkit.errors import EvalkitError


def serve(acting: Acting, root: Path, host: str, port: int, say: Callable[[str], None]) -> None:
    if not is_loopback(host) and not acting.keys.can_sign_in():
        raise EvalkitError(
            f"Listening on '{host}' would show every run to anyone who can reach it. Turn sign-in on first: "
            "evalkit dashboard keys create NAME --role read"
        )
    with _listen(host, port) as listener:
        local = LocalRuns(acting.store, root, say)
        local.sync()
        app = create_app(Reading(acting.store, local), acting)
        config = uvicorn.Config(
            app, log_level="warning", server_header=False, ws="none", timeout_graceful_shutdown=10
        )
        shown = f"[{host}]" if ":" in host else host
        say(f"The dashboard is at http://{shown}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise EvalkitError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --host or --port."
        ) from None
    # Connections inherit this. Without it, a small answer waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
