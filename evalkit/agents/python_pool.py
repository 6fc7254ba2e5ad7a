"""Worker processes for one of the user's functions.

Calls share a worker, and more workers join while the function is CPU-bound. When a shared worker crashes
or freezes, nothing tells whose fault it was; so from then on each call has a worker to itself, and the
lost calls are made again.
"""

import asyncio
import os
from collections import deque
from itertools import count
from typing import Any, Literal

from evalkit.agents.host import Host
from evalkit.agents.python_process import Message, WorkerProcess
from evalkit.agents.replies import to_error
from evalkit.errors import Bystander, EvalkitError, StopRun
from evalkit.limits import MAX_DATASET_BYTES, MAX_REPLY_BYTES, MAX_WORKERS, MIN_LOAD_SECONDS
from evalkit.masking import mask
from evalkit.spec.sections import DEFAULT_CONCURRENCY
from evalkit.spec.suite import Suite
from evalkit.text import preview

TICK_SECONDS = 0.1
GRACE_SECONDS = 1.0  # for a live worker to report a time-out itself
UNLIMITED = 1 << 30
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class WorkerPool:
    def __init__(
        self, suite: Suite, host: Host, role: Literal["agent", "scorer", "dataset"], entry: str, where: str
    ) -> None:
        self.entry = entry
        self.fields: list[str] = []  # of a request, those that the function takes
        self.shared_loss = ""  # what made the pool stop sharing workers
        self._where = where
        self._host = host
        self._load_seconds = max(suite.spec.agent.timeout, MIN_LOAD_SECONDS)
        self._timeout = suite.spec.agent.timeout if role == "agent" else self._load_seconds
        self._settings = {
            "role": role,
            "entry": entry,
            "setup": suite.spec.agent.setup if role == "agent" else None,
            "rehearsal": host.rehearsal,
            "folders": [str(suite.folder), str(host.root)],
            "timeout": self._timeout,
            "max_bytes": MAX_DATASET_BYTES if role == "dataset" else MAX_REPLY_BYTES,
        }
        self._loop = asyncio.get_running_loop()
        self._workers: list[WorkerProcess] = []
        self._waiting: deque[tuple[Any, asyncio.Future[Message]]] = deque()
        self._ids = count(1)
        self._can_grow = True
        self._loaded: asyncio.Future[str] = self._loop.create_future()  # with the problem, if any
        self._spawn()
        self._ticker = self._loop.call_later(TICK_SECONDS, self._tick)

    async def loaded(self) -> None:
        if problem := await asyncio.shield(self._loaded):
            raise EvalkitError(problem)

    async def call(self, payload: Any) -> tuple[Any, float]:
        """The function's result and its own time."""
        kind = "declined"
        while kind == "declined":
            reply: asyncio.Future[Message] = self._loop.create_future()
            self._waiting.append((payload, reply))
            self._dispatch()
            kind, _, seconds, result = await reply
        if kind == "ok":
            return result, seconds
        if kind == "bystander":
            raise Bystander
        message, retry_after = result
        raise StopRun(message) if kind == "unusable" else to_error(kind, message, retry_after)

    def close(self) -> None:
        self._ticker.cancel()
        while self._workers:
            self._workers.pop().end()

    def _spawn(self) -> None:
        worker = WorkerProcess(self._host, self._settings, self._hear)
        worker.had_company = bool(self._workers)
        self._workers.append(worker)

    def _dispatch(self) -> None:
        waiting, workers = self._waiting, self._workers
        while waiting and workers:
            worker = workers[0] if len(workers) == 1 else min(workers, key=_load)
            if len(worker.calls) >= worker.capacity:
                break
            worker.send(next(self._ids), *waiting.popleft())
        if waiting:
            self._grow()

    def _grow(self) -> None:
        usable = [worker for worker in self._workers if not worker.retired]
        starting = sum(not worker.ready for worker in usable)
        most = 1 if not self._can_grow else MAX_WORKERS if self.shared_loss else CORES
        for _ in range(min(most - len(usable), min(CORES, len(self._waiting)) - starting)):
            self._spawn()

    def _hear(self, worker: WorkerProcess, messages: list[Message]) -> None:
        for message in messages:
            kind, call, _, payload = message
            if worker not in self._workers:
                break
            if kind == "timeout":
                self._time_out(worker, call)
            elif kind == "stalled":
                self._lose(worker, "was blocked for longer than the time limit", timed_out=True)
            elif call:
                _settle(worker.calls.pop(call), message)
            elif kind in ("ready", "beat"):
                self._note_life(worker, message)
            elif worker.ready:
                self._lose(worker, payload)
            else:
                self._failed_to_load(worker, payload, died=kind == "died")
        if worker.retired and not worker.calls:
            self._remove(worker)
        self._dispatch()

    def _note_life(self, worker: WorkerProcess, message: Message) -> None:
        kind, _, _, payload = message
        if kind == "ready":
            worker.ready, self.fields, payload = True, payload, None
            if not self._loaded.done():
                self._loaded.set_result("")
        if not worker.retired:
            worker.capacity = 1 if self.shared_loss else payload or UNLIMITED

    def _time_out(self, worker: WorkerProcess, call: int) -> None:
        worker.retired, worker.capacity = True, 0
        _settle(worker.calls.pop(call), _failure(self._too_slow))

    @property
    def _too_slow(self) -> str:
        return f"It timed out after {self._timeout:g} s (agent.timeout)."

    def _lose(self, worker: WorkerProcess, how: str, timed_out: bool = False) -> None:
        self._remove(worker)
        verdict = _failure(self._too_slow if timed_out else f"Its process {how}.{_last_words(worker)}")
        if worker.calls and not worker.alone:
            verdict = ("bystander", 0, 0, None)
            self.shared_loss = self.shared_loss or how
            for other in self._workers:
                other.capacity = min(other.capacity, 1)
        for reply in worker.calls.values():
            _settle(reply, verdict)

    def _failed_to_load(self, worker: WorkerProcess, cause: str, died: bool) -> None:
        self._remove(worker)
        if died:
            cause = f"Its process {cause} while loading it.{_last_words(worker)}"
        problem = f"{self._where}: {self.entry} cannot be used. {preview(cause, 2000)}"
        # An agent that holds a port or a lock can have only one worker at a time.
        self._can_grow = False
        if not self._loaded.done():
            self._loaded.set_result(problem)
        elif not self._workers and not worker.had_company:
            while self._waiting:
                _settle(self._waiting.popleft()[1], ("unusable", 0, 0, (problem, None)))

    def _remove(self, worker: WorkerProcess) -> None:
        worker.end()
        if worker in self._workers:
            self._workers.remove(worker)

    def _tick(self) -> None:
        self._ticker = self._loop.call_later(TICK_SECONDS, self._tick)
        for worker in list(self._workers):
            worker.read()  # first, in case it is we who were too busy to listen
            silence = self._loop.time() - worker.heard_at
            if worker not in self._workers:
                continue
            if worker.ready and silence > self._timeout + GRACE_SECONDS:
                self._lose(worker, "froze", timed_out=True)
            elif not worker.ready and silence > self._load_seconds:
                cause = (
                    f"It did not load within {self._load_seconds:g} s. Raise agent.timeout to wait longer."
                )
                self._failed_to_load(worker, cause, died=False)
        self._dispatch()


def shared_pool(
    suite: Suite, host: Host, role: Literal["agent", "scorer"], entry: str, where: str
) -> WorkerPool:
    """Suites that run one function alike load it once. Whoever closes the pool closes it for all."""
    spec = suite.spec
    # A suite that lowers its concurrency may do so for the sake of the process, so it keeps its own.
    alone = suite.name if spec.concurrency < DEFAULT_CONCURRENCY else None
    key = role, entry, suite.folder, spec.agent.setup, spec.agent.timeout, alone
    if key not in host.pools:
        host.pools[key] = WorkerPool(suite, host, role, entry, where)
    return host.pools[key]


def _load(worker: WorkerProcess) -> tuple[bool, int]:
    return len(worker.calls) >= worker.capacity, len(worker.calls)


def _failure(message: str) -> Message:
    return "failed", 0, 0, (message, None)


def _settle(reply: asyncio.Future[Message], message: Message) -> None:
    if not reply.done():  # it is cancelled when the run stops
        reply.set_result(message)


def _last_words(worker: WorkerProcess) -> str:
    printed = mask(worker.last_words.decode(errors="replace")).strip()
    return f" It last printed: {printed[-800:]}" if printed else ""
