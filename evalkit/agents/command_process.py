"""One run of a program, in a process group of its own."""

import asyncio
from collections.abc import Callable
from typing import cast

from evalkit.agents.process_group import Lifeline
from evalkit.limits import MAX_REPLY_BYTES, MIB

# How long output may still arrive after the program has exited, say through a `tee` that it started.
LINGER_SECONDS = 0.25


class CommandProcess(asyncio.SubprocessProtocol):
    def __init__(self, stdin: bytes, log: Callable[[bytes], None]) -> None:
        self.stdout = bytearray()
        self.stderr = bytearray()  # what is not in the log yet
        self.overflowed = False
        self.status: int | None = None  # negative for a signal
        self.exited_at = 0.0
        self.done = asyncio.Event()
        self.lifeline = Lifeline()
        self._stdin = stdin
        self._log = log
        self._loop = asyncio.get_running_loop()
        self._exited = asyncio.Event()
        self._open_pipes = {1, 2}
        self._transport: asyncio.SubprocessTransport | None = None

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)
        self.lifeline.tie(self._transport.get_pid())
        stdin = cast(asyncio.WriteTransport, self._transport.get_pipe_transport(0))
        if not stdin.is_closing():
            stdin.write(self._stdin)
            stdin.write_eof()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self._keep_stderr(data)
        elif len(self.stdout) + len(data) > MAX_REPLY_BYTES:
            self.overflowed = True
            self.done.set()
        else:
            self.stdout += data

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self._open_pipes.discard(fd)
        if self._exited.is_set() and not self._open_pipes:
            self.done.set()

    def process_exited(self) -> None:
        assert self._transport is not None
        self.status = self._transport.get_returncode()
        self.exited_at = self._loop.time()
        self._exited.set()
        if self._open_pipes:
            self._loop.call_later(LINGER_SECONDS, self.done.set)
        else:
            self.done.set()

    async def end(self) -> None:
        """Kills whatever is left of the group, and logs the rest of stderr."""
        self.lifeline.cut()
        if self._transport is None:
            return
        try:
            await self._exited.wait()
        finally:
            self._transport.close()
            if self.stderr:
                self._log(bytes(self.stderr) if self.stderr.endswith(b"\n") else bytes(self.stderr) + b"\n")

    def _keep_stderr(self, data: bytes) -> None:
        """Logged in long pieces that end with a line: a secret split by a neighbour could not be masked."""
        self.stderr += data
        if len(self.stderr) > MIB:
            cut = self.stderr.rfind(b"\n", 0, -8192) + 1 or len(self.stderr)
            self._log(bytes(self.stderr[:cut]))
            del self.stderr[:cut]
