"""The worker's end of its line to the runner: one JSON value a line, never on stdout."""

from __future__ import annotations

import json
import os
import signal
import threading
from typing import Any, NoReturn


def _plain(value: Any) -> Any:
    """What a scorer or a database query gives: NumPy's scalars and arrays, dates, decimals."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=_plain).encode


class Channel:
    def __init__(self, descriptor: int) -> None:
        os.set_inheritable(descriptor, False)
        self.descriptor = descriptor
        self._received = bytearray()
        self._unsent: list[bytes] = []
        self._sending = threading.Lock()
        self._owner = os.getpid()

    def receive(self) -> list[Any]:
        """Blocks until there is data, which may not yet be a whole message."""
        try:
            data = os.read(self.descriptor, 1 << 18)
        except OSError:
            data = b""
        if not data:
            self.quit()
        self._received += data
        if b"\n" not in data:
            return []
        *lines, self._received = self._received.split(b"\n")
        return [json.loads(line) for line in lines]

    @staticmethod
    def encode(kind: str, call: int = 0, seconds: float = 0.0, payload: Any = None) -> bytes:
        return f'["{kind}",{call},{seconds:.6f},{_encode(payload)}]\n'.encode("utf-8", "replace")

    def queue(self, message: bytes) -> None:
        self._unsent.append(message)

    def send(self, kind: str, call: int = 0, seconds: float = 0.0, payload: Any = None) -> None:
        self.queue(self.encode(kind, call, seconds, payload))
        self.flush()

    def flush(self) -> None:
        if os.getpid() != self._owner:  # the agent forked, and its child has returned as well
            os._exit(0)
        with self._sending:
            count = len(self._unsent)
            data = memoryview(b"".join(self._unsent[:count]))
            del self._unsent[:count]
            try:
                while data:
                    data = data[os.write(self.descriptor, data) :]
            except OSError:
                self.quit()

    @staticmethod
    def quit() -> NoReturn:
        """The runner is gone. So are we, with whatever the agent has started."""
        os.killpg(0, signal.SIGKILL)
        os._exit(1)
