"""Runs an async function on one event loop in the main thread, as its own program would."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .calls import BEAT_SECONDS, Calls


class Tasks:
    def __init__(self, calls: Calls) -> None:
        self._calls = calls
        self._loop = asyncio.new_event_loop()
        self._tasks: set[asyncio.Task[None]] = set()
        # The default of a few threads would queue an agent's `to_thread` calls, and time them as its own.
        self._loop.set_default_executor(ThreadPoolExecutor(1024))
        asyncio.set_event_loop(self._loop)

    def serve(self) -> None:
        self._loop.add_reader(self._calls.channel.descriptor, self._receive)
        self._beat()
        self._loop.run_forever()

    def wait_for(self, awaitable: Awaitable[Any]) -> Any:
        return self._loop.run_until_complete(awaitable)

    def _beat(self) -> None:
        self._calls.beat()
        self._loop.call_later(BEAT_SECONDS, self._beat)

    def _receive(self) -> None:
        for batch in self._calls.channel.receive():
            for call, payload in batch:
                task = self._loop.create_task(self._run(call, payload))
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)

    async def _run(self, call: int, payload: Any) -> None:
        calls = self._calls
        calls.start(call)
        try:
            value = await calls.role.call(payload)
        except BaseException as error:
            calls.raised(call, error)
        else:
            calls.returned(call, value, payload)
        # At once: the next task may block the loop.
        calls.channel.flush()
