"""Two finished runs, judged by the gate without calling the agent."""

import asyncio
from contextlib import AsyncExitStack, closing, suppress
from pathlib import Path

from msgspec.structs import replace

from evalkit.errors import EvalkitError
from evalkit.gate.evidence import SuiteEvidence
from evalkit.llm.cache import Cache
from evalkit.runner.baseline import adopt, attach, edited_rows
from evalkit.runner.conclude import conclude
from evalkit.runner.job import Job
from evalkit.runner.options import RunOptions
from evalkit.runner.pairing import check_baselines, pair, vanished
from evalkit.runner.planning import row_records
from evalkit.runner.prepare import prepared
from evalkit.runner.stopping import Stopper
from evalkit.runs.copying import copy_records
from evalkit.runs.info import repository_root
from evalkit.runs.records import SuitePlan
from evalkit.runs.run import CACHE, Run
from evalkit.runs.writer import RunWriter, check_out_folder


def compare(baseline: Run, current: Run, out: Path, root: Path | None = None) -> Run:
    """With `root`, the baseline is graded again where the checks differ and the project still has them."""
    if current.plan.dry_run or current.plan.state != "complete":
        raise EvalkitError(f"{current.folder} is a dry run or did not finish, so it cannot be compared.")
    check_out_folder(out, (baseline, current))
    return asyncio.run(_compare(baseline, current, out, root))


async def _compare(baseline: Run, current: Run, out: Path, root: Path | None) -> Run:
    suites = [_unpaired(suite) for suite in current.plan.suites]
    plan = replace(current.plan, state="running", suites=suites, notes=[], line_counts={})
    check_baselines([baseline], plan.shard)
    pairs = pair(plan, [baseline], {suite.name for suite in suites})
    adopt(plan, pairs, on_base_branch=False)
    plan.notes += vanished(plan, [baseline], pairs, repository_root(root) if root else out)
    for suite, original in zip(suites, current.plan.suites, strict=True):
        if original.skipped and not suite.skipped:
            suite.error = "It was skipped as unchanged from another baseline, so it has nothing to compare."
        # How many samples were planned, and whether any were, was settled when it ran.
        suite.as_baseline, suite.skipped = original.as_baseline, original.skipped
        if original.baseline_policy:  # its re-runs were measured out for that share
            suite.budget_share = original.budget_share

    async def attach_all(writer: RunWriter, stack: AsyncExitStack) -> None:
        for key, sources in pairs.items():
            evidence, job = writer.run.suites[key], None
            if root and edited_rows(evidence, sources[0], None)[0]:
                job = await _grader(evidence, root, [baseline, current], stack)
            partial = evidence.plan.filtered or evidence.plan.skipped or evidence.plan.error or plan.shard
            await attach(writer, evidence, sources, job, None if partial else evidence.rows)

    with closing(RunWriter(out, plan)) as writer:
        copy_records(current, writer, with_baseline=False)
        async with AsyncExitStack() as stack:
            stopped = await Stopper().until_stopped(attach_all(writer, stack))
        return conclude(writer, stopped)


def _unpaired(suite: SuitePlan) -> SuitePlan:
    return replace(
        suite,
        repeatable=False,
        baseline_policy=None,
        baseline_variant=None,
        baseline_samples=None,
        baseline_runs=[],
        same_as_baseline=False,
        removed={},
        untagged=[],
        regraded=[],
        skipped="" if suite.content_digest else suite.skipped,  # `paths` are matched anew
        notes=[],
    )


async def _grader(evidence: SuiteEvidence, root: Path, runs: list[Run], stack: AsyncExitStack) -> Job | None:
    """The suite as the project has it now, if its checks are still those of the run."""
    spec = repository_root(root) / evidence.plan.spec
    with suppress(EvalkitError):
        jobs = await stack.enter_async_context(
            prepared(RunOptions(paths=(str(spec),), root=root, dry_run=True))
        )
        for job in jobs:
            checks = {record.id: record.checks for record in row_records(job, None)}
            if job.key == evidence.plan.key and all(
                checks.get(name) == row.record.checks for name, row in evidence.rows.items()
            ):
                job.services.models.cache = Cache(
                    root=root,
                    inherited=[run.folder / CACHE for run in runs],
                    run_file=None,
                    read=True,
                    scores_only=any(run.plan.scores_only for run in runs),
                )
                return job
    return None
