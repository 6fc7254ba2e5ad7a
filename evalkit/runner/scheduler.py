"""The one loop: asks the gate which samples it wants, and takes them."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field

from evalkit.assertions.base import Assertion, Case
from evalkit.errors import AgentFailed, ProviderUnavailable, StopRun, Undecided
from evalkit.gate.evidence import SuiteEvidence, Want
from evalkit.gate.schedule import wanted
from evalkit.runner.asking import Asker
from evalkit.runner.budget import Budget
from evalkit.runner.grading import MAX_MESSAGE, Results, check_at_once, check_the_rest, score
from evalkit.runner.job import Job
from evalkit.runner.options import Listener
from evalkit.runner.retry import on_retry
from evalkit.runs.records import Sample
from evalkit.runs.writer import RunWriter
from evalkit.text import preview

# Answers that may wait for the judge: enough that the agent never idles, few enough to hold in memory.
BACKLOG = 512
SAMPLES_BETWEEN_PAUSES = 256


@dataclass
class Work:
    """A job in progress."""

    job: Job
    evidence: SuiteEvidence
    concurrency: int
    # Samples that were paid for but cut short, here or before a resume, by row and index.
    ungraded: dict[tuple[str, int], Sample] = field(default_factory=dict)


class Scheduler:
    def __init__(self, writer: RunWriter, listener: Listener, budget: Budget | None) -> None:
        self._writer = writer
        self._listener = listener
        self._budget = budget
        self._unflushed = asyncio.Event()

    async def run(self, work: list[Work]) -> None:
        """Suites overlap, but never with more in flight than the most generous of them allows."""
        on_retry.set(self._listener.retrying)
        most = max(item.concurrency for item in work)
        self._slots = asyncio.Semaphore(most)
        self._backlog = asyncio.Semaphore(most if self._budget else BACKLOG)
        suite_slots = {item.job.suite.name: asyncio.Semaphore(item.concurrency) for item in work}
        async with asyncio.TaskGroup() as group:
            flusher = group.create_task(self._keep_flushing())
            jobs = [group.create_task(self._run(item, suite_slots[item.job.suite.name])) for item in work]
            await asyncio.wait(jobs)
            flusher.cancel()
        for job in jobs:
            if reason := job.result():
                raise StopRun(reason)

    async def _keep_flushing(self) -> None:
        """Samples that finish in one turn of the loop share one write."""
        while await self._unflushed.wait():
            self._unflushed.clear()
            self._writer.flush()

    async def _run(self, work: Work, suite_slots: asyncio.Semaphore) -> str:
        """Returns why it could not finish, if so."""
        asker = Asker(work.job)
        probing = self._budget is not None
        while wants := wanted(work.evidence, self._writer.run.plan.shard):
            if self._budget and (reason := self._budget.spent_reason):
                return reason
            # One sample alone shows whether its cost can be known.
            wants, probing = wants[:1] if probing else wants, False
            self._listener.scheduled(len(wants))
            queue = iter(wants)
            async with asyncio.TaskGroup() as group:
                for _ in range(min(work.concurrency, len(wants))):
                    group.create_task(self._lane(work, asker, queue, suite_slots, group))
        return ""

    async def _lane(
        self,
        work: Work,
        asker: Asker,
        queue: Iterator[Want],
        suite_slots: asyncio.Semaphore,
        group: asyncio.TaskGroup,
    ) -> None:
        job = work.job
        async with suite_slots, self._slots:
            for taken, want in enumerate(queue, 1):
                if self._budget and self._budget.spent_reason:
                    return
                sample, case = await _answer(work, asker, want)
                if case is None:
                    self._record(work, sample)
                    continue
                assertions = job.assertions[want.row]
                results = check_at_once(assertions, case)
                if sample.results:  # it is resumed, and only the first grading saw the answer unmasked
                    first = {result.name: result for result in sample.results if result.status != "errored"}
                    results = [result and first.get(result.name, result) for result in results]
                if job.awaited_checks and None in results:
                    await self._backlog.acquire()
                    group.create_task(self._finish_later(work, sample, assertions, results, case))
                else:
                    self._finish(work, sample, assertions, results)
                if taken % SAMPLES_BETWEEN_PAUSES == 0:
                    await asyncio.sleep(0)  # a recorded agent never waits, and signals need the loop

    async def _finish_later(
        self, work: Work, sample: Sample, assertions: tuple[Assertion, ...], results: Results, case: Case
    ) -> None:
        try:
            await check_the_rest(assertions, results, case)
        except BaseException:
            # The answer is paid for: --resume grades it rather than ask again.
            sample.error = "The run stopped before this answer was graded."
            sample.results = [result for result in results if result is not None]
            work.ungraded[sample.row, sample.index] = sample
            raise
        finally:
            self._backlog.release()
        self._finish(work, sample, assertions, results)

    def _finish(
        self, work: Work, sample: Sample, assertions: tuple[Assertion, ...], results: Results
    ) -> None:
        sample.status, sample.score = score(assertions, results)
        sample.results = [result for result in results if result is not None]
        self._record(work, sample)

    def _record(self, work: Work, sample: Sample) -> None:
        self._writer.add_sample(work.evidence, sample)
        self._unflushed.set()
        if self._budget:
            self._budget.charge(sample)
        self._listener.finished(sample, work.evidence.rows[sample.row].record)


async def _answer(work: Work, asker: Asker, want: Want) -> tuple[Sample, Case | None]:
    """The sample, still errored, and what to grade; or the finished sample where there is no response."""
    job = work.job
    row = job.row_by_id[want.row]
    sample = Sample(
        suite=job.key[0],
        variant=job.key[1],
        row=want.row,
        index=want.index,
        purpose=want.purpose,
        status="errored",
    )
    try:
        if work.ungraded and (earlier := work.ungraded.pop((want.row, want.index), None)):
            sample.response, sample.spend, sample.results = earlier.response, earlier.spend, earlier.results
        response = sample.response = sample.response or await asker.ask(row, want.index, sample.spend)
    except (AgentFailed, ProviderUnavailable, Undecided) as error:
        sample.error = preview(str(error), MAX_MESSAGE)
        if isinstance(error, AgentFailed):
            sample.status, sample.score = "failed", 0.0
        return sample, None
    except StopRun:
        sample.error = "The run stopped at this sample."
        work.ungraded[sample.row, sample.index] = sample  # so that its calls are counted
        raise
    return sample, Case(
        response, row.for_sample(want.index), job.variant, want.index, sample.spend, job.services
    )
