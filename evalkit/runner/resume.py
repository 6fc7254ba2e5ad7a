"""Takes over the samples of a run that was stopped."""

from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.runner.options import RunOptions
from evalkit.runner.scheduler import Work
from evalkit.runs.encoding import masked
from evalkit.runs.locate import locate
from evalkit.runs.records import Plan, Sample
from evalkit.runs.run import PLAN, Run
from evalkit.runs.writer import RunWriter


def run_to_resume(options: RunOptions) -> Run | None:
    """None where --out is still empty, so that a job which is retried can always pass --resume."""
    if not options.resume:
        return None
    if options.out is None:
        return locate(None, options.root)
    folder: Path = options.root / options.out
    return Run.open(folder) if (folder / PLAN).exists() else None


def check_unchanged(earlier: Run, plan: Plan) -> None:
    if change := _change(earlier.plan, plan):
        raise EvalkitError(
            f"{earlier.folder} cannot be resumed: {change}."
            " Repeat it as it was, or run without --resume to start again."
        )


def _change(before: Plan, now: Plan) -> str:
    if before.dry_run or now.dry_run:
        return "a dry run has no samples"
    if (before.shard, before.scores_only) != (now.shard, now.scores_only):
        return "--shard or --scores-only differs"
    if [suite.key for suite in before.suites] != [suite.key for suite in now.suites]:
        return "it ran other suites or variants"
    # A bare --resume must not pass for want of what the first command gave it.
    if before.baseline and not now.baseline:
        return "it had a baseline, and now has none"
    for old, new in zip(before.suites, now.suites, strict=True):
        if old.error or old.skipped:
            continue
        if old.spec_digest != new.spec_digest:
            return f"the spec {new.spec} or its rows have changed"
        if old.samples != new.samples:
            return "--samples has changed"
        if masked(old.policy) != new.policy:
            return "--min-score, --min-pass-rate or --max-regressions has changed"
        if (old.agent_digest, old.content_digest) != (new.agent_digest, new.content_digest):
            return f"the agent of {new.spec} has changed"
    return ""


def take_over(writer: RunWriter, work: list[Work]) -> None:
    """A scored sample stays. An errored one is tried again, from its answer where it has one."""
    by_key = {item.job.key: item for item in work}
    with writer.run.agreeing():
        for _, sample in writer.run.lines(writer.earlier, Sample):
            item = by_key[sample.suite, sample.variant]
            if sample.row not in item.evidence.rows:  # the suite is skipped this time
                continue
            if sample.status != "errored":
                writer.add_sample(item.evidence, sample)
            elif sample.response and not writer.run.plan.scores_only:
                item.ungraded[sample.row, sample.index] = sample
    writer.flush()
    (writer.run.folder / writer.earlier).unlink()
