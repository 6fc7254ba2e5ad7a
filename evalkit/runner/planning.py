"""What a run sets out to do, fixed before its first sample."""

import os
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from evalkit import __version__
from evalkit.runner import digests
from evalkit.runner.job import Job
from evalkit.runner.options import RunOptions
from evalkit.runner.selection import in_shard
from evalkit.runs.encoding import masked
from evalkit.runs.info import describe_run, repository_root
from evalkit.runs.records import FORMAT, Plan, RowRecord, Shard, SuitePlan
from evalkit.text import Numeral


def plan_run(jobs: list[Job], options: RunOptions) -> Plan:
    return Plan(
        format=FORMAT,
        evalkit=__version__,
        info=options.info or describe_run(options.root),
        state="running",
        dry_run=options.dry_run,
        scores_only=options.scores_only,
        shard=options.shard,
        # Masked like the row ids, the tags and the baseline's policy that they are held against.
        suites=[masked(_plan_suite(job, options)) for job in jobs],
        notes=list(options.notes),
    )


def _plan_suite(job: Job, options: RunOptions) -> SuitePlan:
    spec = job.suite.spec
    overrides = {name: getattr(options, name) for name in ("min_score", "min_pass_rate", "max_regressions")}
    plan = SuitePlan(
        name=job.suite.name,
        variant=job.variant,
        spec=shown_path(job.suite.path, options.root),
        dataset=shown_path(job.dataset.path, options.root),
        policy=replace(spec.gate, **{name: value for name, value in overrides.items() if value is not None}),
        samples=options.samples or spec.samples,
        repeatable=not spec.agent.recorded,
        as_baseline=True,  # until it has one
        total_rows=len(job.rows),
        spec_digest=digests.spec_digest(job),
        agent_digest=digests.agent_digest(job, options.root),
        filtered=len(job.rows) < len(job.dataset.rows) or options.dataset is not None,
        judge_model=next((model.model for model in job.grading_models), None),
    )
    if job.missing_secret and options.without_secrets == "skip":
        plan.skipped = f"Not checked: {job.missing_secret}"
    elif job.missing_secret:
        plan.error = job.missing_secret
    elif spec.paths:
        plan.content_digest = digests.paths_digest(job.suite)
    return plan


def shown_path(path: Path, root: Path) -> str:
    return os.path.relpath(path, repository_root(root))


def row_records(job: Job, shard: Shard | None) -> Iterator[RowRecord]:
    suite = job.suite
    for row in job.rows:
        if in_shard(row.id, shard):
            assertions, expected = job.assertions[row.id], row.expected
            checks, observed = digests.grading_digests(row, assertions, suite)
            yield RowRecord(
                suite=job.key[0],
                variant=job.key[1],
                id=row.id,
                line=row.line,
                input=row.user["goal"] if row.user and row.input is None else row.input,
                messages=row.fields.get("messages"),
                expected=str(expected) if isinstance(expected, Numeral) else expected,
                tags=row.tags,
                question=digests.question_digest(row),
                checks=checks,
                observed=observed,
                recordings=len(row.recordings),
                cannot_fail=[a.name or a.key for a in assertions if not a.negate and a.cannot_fail()],
            )
