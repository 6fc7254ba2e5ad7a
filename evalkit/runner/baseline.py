"""Puts the baseline into the run's own folder, graded by today's checks."""

import asyncio
from collections.abc import Container, Sequence

from evalkit.assertions.base import AwaitedCheck, Case
from evalkit.errors import StopRun
from evalkit.gate.evidence import SuiteEvidence
from evalkit.runner.budget import Budget
from evalkit.runner.grading import check_at_once, check_the_rest, score
from evalkit.runner.job import Job
from evalkit.runner.pairing import Source, label
from evalkit.runner.pooling import Pool
from evalkit.runs.eligibility import same_agent
from evalkit.runs.encoding import masked
from evalkit.runs.privacy import QUOTE_FOLLOWS
from evalkit.runs.records import Plan, RowRecord, Sample, Spend, SuiteKey, SuitePlan
from evalkit.runs.run import ROWS
from evalkit.runs.writer import RunWriter
from evalkit.text import counted

REGRADED_AT_ONCE = 256


def adopt(plan: Plan, pairs: dict[SuiteKey, list[Source]], on_base_branch: bool) -> None:
    """Notes in the plan what each suite is compared with, and skips those whose `paths` are unchanged."""
    plan.baseline = next((sources[0].run.plan.info for sources in pairs.values()), None)
    for suite in plan.suites:
        if suite.key not in pairs:
            continue
        source = pairs[suite.key][0]
        before = source.suite
        suite.as_baseline = on_base_branch
        suite.baseline_policy, suite.baseline_samples = masked(before.policy), before.samples
        suite.baseline_variant = before.variant
        unchanged = same_agent(plan, suite, source.run.plan, before)
        suite.same_as_baseline = unchanged and on_base_branch and suite.repeatable
        same_gate = suite.policy == suite.baseline_policy
        if unchanged and suite.content_digest and not on_base_branch and same_gate:
            suite.skipped = "Skipped: the spec and the files in `paths` are the same as in the baseline."
    compared = [suite for suite in plan.suites if suite.key in pairs and not (suite.skipped or suite.error)]
    for suite in compared:
        suite.budget_share = 1 / len(compared)


def edited_rows(
    evidence: SuiteEvidence, source: Source, present: Container[str] | None
) -> tuple[set[str], int]:
    """The rows to grade again, and how many cannot be. Notes removed and untagged rows in the plan."""
    changed, unlike = set(), 0
    guarded, evidence.plan.untagged = set(evidence.plan.policy.must_pass), []
    for _, before in source.run.lines(ROWS, RowRecord):
        if (before.suite, before.variant) != source.suite.key:
            continue
        if row := evidence.rows.get(before.id):
            if guarded.intersection(before.tags) and guarded.isdisjoint(row.record.tags):
                evidence.plan.untagged.append(before.id)
            # An old answer cannot be graded by a new question's checks, nor by a new recording's reward.
            if row.record.question != before.question:
                unlike += 1
            elif row.record.checks == before.checks:
                continue
            elif row.record.observed and before.observed not in ("", row.record.observed):
                unlike += 1
            else:
                changed.add(before.id)
        elif present is not None and before.id not in present:
            evidence.plan.removed[before.id] = before.tags
    return changed, unlike


async def attach(
    writer: RunWriter,
    evidence: SuiteEvidence,
    sources: Sequence[Source],
    job: Job | None,
    present: Container[str] | None,
    budget: Budget | None = None,
) -> None:
    """`job` grades again where it must. `present`: the dataset's ids; None if no row counts as removed."""
    plan, suite = writer.run.plan, evidence.plan
    changed, unlike = edited_rows(evidence, sources[0], present)
    if unlike:
        other = " or other recorded fields" * any(row.record.observed for row in evidence.rows.values())
        plan.notes.append(
            f"{label(suite)} has {counted(unlike, 'row')} with the baseline's id but another input{other},"
            " compared with the baseline's own grades."
        )
    if changed and (job is None or any(source.run.plan.scores_only for source in sources)):
        cause = "its spec is not at hand" if job is None else "it holds scores only"
        plan.notes.append(
            f"{label(suite)} has new checks on {counted(len(changed), 'row')}, but the baseline cannot be"
            f" re-graded: {cause}. Its old grades are used, so a stricter check may look like a regression."
        )
        changed = set()
    suite.regraded = [name for name in evidence.rows if name in changed]
    pool = Pool(list(sources))
    suite.baseline_runs = pool.runs
    if pool.model_changed:
        suite.notes.append("Baseline runs that another model served were left out of the pool.")
    regrader = _Regrader(writer, evidence, job, budget) if job and not plan.dry_run else None
    for sample in pool.samples():
        if sample.row in evidence.rows:
            sample.suite, sample.variant = suite.key
            sample.spend = Spend(agent_usd=sample.spend.agent_usd)  # this run has not paid for it
            if regrader and sample.row in changed and sample.response:
                await regrader.add(sample)
            else:
                writer.add_baseline_sample(evidence, sample)
    if regrader:
        await regrader.finish()


class _Regrader:
    def __init__(self, writer: RunWriter, evidence: SuiteEvidence, job: Job, budget: Budget | None) -> None:
        self._writer, self._evidence, self._job = writer, evidence, job
        self._budget = budget if job.grading_models else None
        self._at_once = job.suite.spec.concurrency if self._budget else REGRADED_AT_ONCE
        self._batch: list[Sample] = []
        self._undecided: dict[str, str] = {}  # row -> why

    async def add(self, sample: Sample) -> None:
        self._batch.append(sample)
        if len(self._batch) >= self._at_once:
            await self._grade_batch()

    async def finish(self) -> None:
        await self._grade_batch()
        suite: SuitePlan = self._evidence.plan
        for name, cause in self._undecided.items():
            if all(outcome.score is None for outcome in self._evidence.rows[name].baseline or ()):
                suite.error = f"The baseline's answers to '{name}' could not be graded again.{cause}"
                return

    async def _grade_batch(self) -> None:
        if self._batch and self._budget and (reason := self._budget.spent_reason):
            raise StopRun(reason)
        async with asyncio.TaskGroup() as group:
            for sample in self._batch:
                group.create_task(self._grade(sample))
        self._batch.clear()

    async def _grade(self, sample: Sample) -> None:
        job, response = self._job, sample.response
        assert response is not None
        # Pooled runs repeat their indexes, and each of their samples needs a verdict of its own.
        draw = sample.index + 10_000 * self._evidence.plan.baseline_runs.index(sample.run)
        sample.spend.agent_usd = job.services.prices.cost(response)
        row, assertions = job.row_by_id[sample.row].for_sample(sample.index), job.assertions[sample.row]
        case = Case(response, row, job.variant, draw, sample.spend, job.services)
        results = check_at_once(assertions, case)
        await check_the_rest(assertions, results, case)
        for position, (assertion, result) in enumerate(zip(assertions, results, strict=True)):
            if result and result.status == "errored":
                if isinstance(assertion, AwaitedCheck) and assertion.model_calls:
                    self._undecided[sample.row] = (
                        "" if self._writer.run.plan.scores_only else QUOTE_FOLLOWS + result.message
                    )
                else:
                    # The old agent did not report what a new check needs, and never will.
                    results[position] = None
        sample.status, sample.score = score(assertions, results)
        sample.results = [result for result in results if result is not None]
        self._writer.add_baseline_sample(self._evidence, sample)
        if self._budget:
            self._budget.charge(sample)
