"""The runner's end of one worker process."""

import asyncio
import json
import os
import socket
import subprocess
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from evalkit.agents.host import Host
from evalkit.agents.process_group import Lifeline, describe_exit
from evalkit.errors import EvalkitError

WORKER = Path(__file__).parent / "worker" / "__main__.py"
LAST_WORDS_BYTES = 64 * 1024
READ_BYTES = 256 * 1024

Message = tuple[str, int, float, Any]  # kind, call, seconds, payload
_decode = msgspec.json.Decoder(Message).decode_lines
_encode = msgspec.json.Encoder(enc_hook=float).encode


class WorkerProcess:
    """Calls `on_messages` with what the worker says, and with `died` if it ends by itself."""

    def __init__(
        self,
        host: Host,
        settings: dict[str, Any],
        on_messages: Callable[["WorkerProcess", list[Message]], None],
    ) -> None:
        self.calls: dict[int, asyncio.Future[Message]] = {}
        self.capacity = 0  # until it is ready
        self.ready = False
        self.retired = False  # a call is stuck in it, so it ends once the others have finished
        self.alone = True  # no call has overlapped with those in progress
        self.had_company = False  # it was started beside another worker
        self.last_words = b""
        self._host = host
        self._on_messages = on_messages
        self._loop = asyncio.get_running_loop()
        self._received = bytearray()
        self._unsent = bytearray()
        self._batch: list[tuple[int, Any]] = []
        python = host.python()
        self._channel, theirs = socket.socketpair()
        self._lifeline = Lifeline()
        with theirs:
            try:
                self._process = subprocess.Popen(
                    [python, "-u", WORKER, str(theirs.fileno()), json.dumps(settings)],
                    cwd=host.root,
                    env=host.environment,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    pass_fds=(theirs.fileno(), self._lifeline.inherited),
                    start_new_session=True,
                )
            except OSError as error:
                self._channel.close()
                self._lifeline.cut()
                raise EvalkitError(
                    f"{python} cannot be started: {error.strerror}. Name the agent's Python with --python."
                ) from None
        self._lifeline.tie(self._process.pid)
        assert self._process.stdout is not None
        self._prints = self._process.stdout
        self.heard_at = self._loop.time()
        self._channel.setblocking(False)
        os.set_blocking(self._prints.fileno(), False)
        self._loop.add_reader(self._channel, self.read)
        self._loop.add_reader(self._prints, self._read_prints)

    def send(self, call: int, payload: Any, reply: asyncio.Future[Message]) -> None:
        """Calls made in one turn of the loop travel together."""
        if not self._batch:
            self._loop.call_soon(self._send_batch)
        self.alone = not self.calls
        self.calls[call] = reply
        self._batch.append((call, payload))

    def read(self) -> None:
        try:
            data = self._channel.recv(READ_BYTES)
        except BlockingIOError:
            # A child that it forked may keep the channel open.
            if self._process.poll() is None:
                return
            data = b""
        except OSError:
            data = b""
        if not data:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(0.2)  # for its own status, rather than that of our kill
            self._on_messages(self, [("died", 0, 0, describe_exit(self.end()))])
            return
        self.heard_at = self._loop.time()
        self._received += data
        if b"\n" in data:
            lines, _, self._received = self._received.rpartition(b"\n")
            try:
                messages = _decode(lines)
            except (ValueError, RecursionError) as error:
                self.end()
                messages = [("died", 0, 0, f"sent a reply that cannot be read ({error})")]
            self._on_messages(self, messages)

    def end(self) -> int:
        """Kills the worker and whatever it started. Returns its exit status."""
        if not self._prints.closed:
            self._lifeline.cut()
            self._process.wait()
            self._read_prints()
            self._loop.remove_writer(self._channel)
            for end in (self._channel, self._prints):
                self._loop.remove_reader(end)
                end.close()
        return self._process.returncode

    def _send_batch(self) -> None:
        if not self._prints.closed:
            self._unsent += _encode(self._batch) + b"\n"
            self._batch.clear()
            self._write()

    def _write(self, waited: bool = False) -> None:
        try:
            del self._unsent[: self._channel.send(self._unsent)]
        except BlockingIOError:
            pass
        except OSError:
            self._unsent.clear()  # it has died, which the reading side reports
        if self._unsent:
            self._loop.add_writer(self._channel, self._write, True)
        elif waited:
            self._loop.remove_writer(self._channel)

    def _read_prints(self) -> None:
        with suppress(BlockingIOError):
            if data := os.read(self._prints.fileno(), READ_BYTES):
                self.last_words = (self.last_words + data)[-LAST_WORDS_BYTES:]
                self._host.log(data)
            else:
                self._loop.remove_reader(self._prints)
