"""Runs a plain function on as many threads as it can use.

A thread is added only while the process is waiting. So a quick function runs back to back on one thread,
and a CPU-bound one is not slowed, and timed, by sharing the GIL with its neighbours.
"""

from __future__ import annotations

import select
import sys
import threading
from collections import deque
from collections.abc import Awaitable
from time import perf_counter, process_time
from typing import Any, NoReturn

from .calls import BEAT_SECONDS, BUSY_SHARE, Calls

LOOK_SECONDS = 0.002
HAND_BACK_SECONDS = 0.1


class Threads:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._waiting: deque[tuple[int, Any, float]] = deque()
        self._lock = threading.Lock()
        self._awake = 0
        self._main = threading.Semaphore(0)
        self._parked = [self._main]
        self._shared_loop: Any = None

    def serve(self) -> NoReturn:
        threading.Thread(target=self._supervise, daemon=True).start()
        self._work(self._main)

    def wait_for(self, awaitable: Awaitable[Any]) -> Any:
        """On one loop for all threads, since async clients belong to the loop that first used them."""
        import asyncio

        async def wait() -> Any:
            return await awaitable

        with self._lock:
            if self._shared_loop is None:
                self._shared_loop = asyncio.new_event_loop()
                threading.Thread(target=self._shared_loop.run_forever, daemon=True).start()
        return asyncio.run_coroutine_threadsafe(wait(), self._shared_loop).result()

    def _supervise(self) -> None:
        channel, waiting = self._calls.channel, self._waiting
        incoming = select.poll()
        incoming.register(channel.descriptor, select.POLLIN)
        looked, cpu_then = perf_counter(), process_time()
        while True:
            if incoming.poll(1000 * (LOOK_SECONDS if waiting else BEAT_SECONDS)):
                arrived = perf_counter()
                waiting.extend([(call, data, arrived) for batch in channel.receive() for call, data in batch])
            now, idle = perf_counter(), False
            if now - looked >= LOOK_SECONDS:
                cpu = process_time()
                idle = cpu - cpu_then < BUSY_SHARE * (now - looked)
                looked, cpu_then = now, cpu
                channel.flush()
                self._calls.beat()
            with self._lock:
                if waiting and (idle or not self._awake):
                    self._wake(min(len(waiting), max(1, self._awake)))
                while waiting and not idle and now - waiting[-1][2] > HAND_BACK_SECONDS:
                    channel.queue(channel.encode("declined", waiting.pop()[0]))

    def _wake(self, count: int) -> None:
        for _ in range(count):
            self._awake += 1
            if self._parked:
                self._parked.pop().release()
            else:
                threading.Thread(target=self._work, args=(threading.Semaphore(1),), daemon=True).start()

    def _work(self, turn: threading.Semaphore) -> NoReturn:
        calls, waiting = self._calls, self._waiting
        own_loop = None
        turn.acquire()
        while True:
            with self._lock:
                taken = waiting.popleft() if waiting else None
                if taken is None:
                    self._awake -= 1
                    self._parked.append(turn)
            if taken is None:
                calls.channel.flush()
                turn.acquire()
                continue
            call, payload, _ = taken
            if asyncio := sys.modules.get("asyncio"):
                own_loop = _give_thread_a_loop(asyncio, own_loop)
            calls.start(call)
            try:
                value = calls.role.call(payload)
                if type(value) is not str and isinstance(value, Awaitable):
                    value = self.wait_for(value)
            except BaseException as error:
                calls.raised(call, error)
            else:
                calls.returned(call, value, payload)
            if self._awake > 1:
                calls.channel.flush()


def _give_thread_a_loop(asyncio: Any, loop: Any) -> Any:
    """`asyncio.get_event_loop()` makes one by itself only on the main thread."""
    if not hasattr(asyncio, "SelectorEventLoop"):  # another thread is still importing it
        return None
    if loop is None or loop.is_closed():
        loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop
