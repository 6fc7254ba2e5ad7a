"""Turns a signal, or a reason to stop from deep inside the run, into a run that ends in good order."""

import asyncio
import signal
import threading
from collections.abc import Awaitable

from evalkit.errors import EvalkitError
from evalkit.runs.records import INTERRUPTED


class Stopper:
    """Its handlers last as long as the loop, so a second signal cannot cut the reports short."""

    def __init__(self, stop: threading.Event | None = None) -> None:
        self.interrupted = False
        self._task = asyncio.current_task()
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, self._interrupt)

        if stop:
            self._watch(stop)

    def _watch(self, stop: threading.Event) -> None:
        if stop.is_set():
            self._interrupt()
        else:
            asyncio.get_running_loop().call_later(0.1, self._watch, stop)

    def _interrupt(self) -> None:
        if self._task and not self.interrupted:
            self.interrupted = True
            self._task.cancel()

    async def until_stopped(self, work: Awaitable[None]) -> str:
        """Why the work ended early, if it did. Signals that come later are ignored."""
        reason = ""
        try:
            await work
        except* asyncio.CancelledError:
            reason = INTERRUPTED
        except* EvalkitError as errors:
            first: BaseException = errors
            while isinstance(first, BaseExceptionGroup):
                first = first.exceptions[0]
            reason = str(first)
        self._task = None
        return reason
