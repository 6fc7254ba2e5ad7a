"""Which samples the gate still wants."""

from evalkit.gate.evidence import RowEvidence, SuiteEvidence, Want
from evalkit.runs.records import Shard, SuitePlan

HORIZON = 25


def planned_samples(plan: SuitePlan, row: RowEvidence) -> int:
    """How many samples of the row a run takes whatever their results."""
    if row.record.recordings:
        return row.record.recordings
    if plan.samples == "auto":
        return 3 if plan.as_baseline else 1
    return plan.samples


def looks_broken(row: RowEvidence) -> bool:
    before = {outcome.status for outcome in row.baseline or ()} - {"errored"}
    return before == {"passed"} and {outcome.status for outcome in row.current} - {"errored"} == {"failed"}


def wanted(suite: SuiteEvidence, shard: Shard | None = None) -> list[Want]:
    """The runner runs all of these, in order, and asks again until there are none."""
    plan = suite.plan
    if plan.skipped or plan.error:
        return []
    wants = []
    for name, row in suite.rows.items():
        taken = {outcome.index for outcome in row.current}
        wants += [Want(name, i, "planned") for i in range(planned_samples(plan, row)) if i not in taken]
    if wants or not plan.repeatable or plan.samples == 1:
        return sorted(wants, key=lambda want: want.index)
    for name, row in suite.rows.items():
        if looks_broken(row):
            taken = {outcome.index for outcome in row.current}
            wants += [Want(name, i, "confirm") for i in range(HORIZON) if i not in taken]
    return wants
