"""How many calls one model has in flight."""

import asyncio
import time
from collections import deque

from evalkit.limits import RETRY_SECONDS
from evalkit.llm.wire import Answer

FIRST_CALLS = 4  # until one is answered: a bad key or parameter then costs a few calls, not a hundred
MOST_CALLS = 128
_DEFAULT_PAUSE_SECONDS = 1.0


class Limiter:
    """Halves on a rate limit or a time-out and grows back slowly, unless the limit is `fixed`.

    A rate limit also holds back every call for as long as the provider asks.
    """

    def __init__(self, fixed: int | None, timeout: float) -> None:
        self.limit: float = min(fixed or FIRST_CALLS, FIRST_CALLS)
        self._fixed = fixed
        self._slow_seconds = timeout / 3
        self._in_flight = 0
        self._queue: deque[asyncio.Future[None]] = deque()
        self._pause: asyncio.TimerHandle | None = None
        self._answered = False
        self._halved_at: float | None = None

    async def acquire(self, *, first: bool = False) -> None:
        """`first` is for a retry, whose minute must not be spent in the queue."""
        turn = asyncio.get_running_loop().create_future()
        (self._queue.appendleft if first else self._queue.append)(turn)
        self._admit()
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.release()
            raise

    def release(self) -> None:
        self._in_flight -= 1
        self._admit()

    def learn(self, answer: Answer, sent_at: float) -> None:
        if answer.trouble == "rate_limited":
            self._hold(_DEFAULT_PAUSE_SECONDS if answer.retry_after is None else answer.retry_after)
        if answer.trouble in ("rate_limited", "timed_out"):
            self._halve(sent_at)
        elif answer.trouble is None:
            self.limit = self._fixed or min(max(self._after_success(answer.seconds), 1), MOST_CALLS)
            self._answered = True

    def _after_success(self, seconds: float) -> float:
        if self._halved_at is not None:
            return self.limit + 1 / self.limit
        if not self._answered:
            # As many as a server that takes them one at a time could answer well within the time-out.
            return self._slow_seconds / max(seconds, 0.001)
        return self.limit + (1 if seconds < self._slow_seconds else -1)

    def _halve(self, sent_at: float) -> None:
        # Calls that were already on their way say nothing about the new limit.
        if not self._fixed and (self._halved_at is None or sent_at > self._halved_at):
            self.limit = max(min(self.limit, self._in_flight) / 2, 1)
            self._halved_at = time.monotonic()

    def _hold(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if seconds > RETRY_SECONDS or (self._pause and self._pause.when() >= loop.time() + seconds):
            return
        if self._pause:
            self._pause.cancel()
        self._pause = loop.call_later(seconds, self._resume)

    def _resume(self) -> None:
        self._pause = None
        self._admit()

    def _admit(self) -> None:
        while self._queue and not self._pause and self._in_flight + 1 <= self.limit:
            if not (turn := self._queue.popleft()).done():
                self._in_flight += 1
                turn.set_result(None)
