"""The calls in progress: their results, their time limit, and the heartbeat."""

from __future__ import annotations

from time import perf_counter, process_time
from typing import Any

from .channel import Channel
from .failures import classify, describe
from .roles import Role

BEAT_SECONDS = 0.05
BUSY_SHARE = 0.5  # of one core


class Calls:
    def __init__(self, channel: Channel, role: Role, timeout: float, max_bytes: int) -> None:
        self.channel = channel
        self.role = role
        self.running: dict[int, float] = {}  # call -> when it started
        self._timeout = timeout
        self._max_bytes = max_bytes
        self._finished = 0
        self._last_beat = perf_counter()
        self._cpu_at_last_beat = process_time()
        self._last_stall = 0.0

    def start(self, call: int) -> None:
        self.running[call] = perf_counter()

    def returned(self, call: int, value: Any, payload: Any) -> None:
        seconds = self._finish(call)
        if seconds is None:
            return
        try:
            result = self.role.result(value, payload)
            output = result.get("output") if isinstance(result, dict) else None
            self._check_size(len(output) if isinstance(output, str) else 0)  # before it is copied
            message = self.channel.encode("ok", call, seconds, result)
            self._check_size(len(message))
        except Exception as error:
            kind, wait = classify(error)
            message = self.channel.encode(kind, call, seconds, [str(error) or repr(error), wait])
        self.channel.queue(message)

    def raised(self, call: int, error: BaseException) -> None:
        seconds = self._finish(call)
        if seconds is not None:
            kind, wait = classify(error)
            # The runner masks secrets and then cuts much shorter, so this cut cannot expose half of one.
            self.channel.queue(self.channel.encode(kind, call, seconds, [describe(error)[:1_000_000], wait]))

    def beat(self) -> None:
        """Shows that the worker is alive, and asks for fewer calls while they keep its core busy."""
        now = perf_counter()
        elapsed = now - self._last_beat
        if elapsed < BEAT_SECONDS:
            return
        self._note_stall(now)
        cpu = process_time()
        # Calls under a millisecond are bound by the runner, which another worker would not help.
        busy = cpu - self._cpu_at_last_beat > BUSY_SHARE * elapsed and self._finished < elapsed * 1000
        self._last_beat, self._cpu_at_last_beat, self._finished = now, cpu, 0
        for call, started in list(self.running.items()):
            if now - started > self._timeout:
                self._finish(call)
        self.channel.send("beat", payload=len(self.running) + 1 if busy else None)

    def _note_stall(self, now: float) -> None:
        if now - self._last_beat > 4 * BEAT_SECONDS + self._timeout / 10:
            self._last_stall = now

    def _finish(self, call: int) -> float | None:
        """The call's time, unless it is past the limit; that is reported here."""
        started = self.running.pop(call, None)
        if started is None:
            return None
        self._finished += 1
        now = perf_counter()
        if now - started <= self._timeout:
            return now - started
        self._note_stall(now)
        # While something blocks the event loop or holds the GIL, any call may be late through no fault.
        self.channel.send("stalled" if self._last_stall > started else "timeout", call, now - started)
        return None

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise ValueError(f"The result is over the limit of {self._max_bytes >> 20} MiB. Return less.")
