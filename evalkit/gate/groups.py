"""A suite's rows, gathered so that those with the same results are looked at once."""

from collections.abc import Iterable
from dataclasses import dataclass

from evalkit.gate.evidence import SuiteEvidence
from evalkit.gate.history import History, of_baseline, of_current
from evalkit.runs.records import SuitePlan

WHOLE_SUITE = "*"


@dataclass(slots=True, eq=False)
class Group:
    before: History | None  # None: the baseline lacks these rows
    now: History
    recordings: int
    accepted: bool
    ids: list[str]


def accepted_now(plan: SuitePlan) -> dict[str, str]:
    """The `accept` entries that count: those that the baseline's spec lacks."""
    merged = plan.baseline_policy.accept if plan.baseline_policy else {}
    return {row: reason for row, reason in plan.policy.accept.items() if merged.get(row) != reason}


def gather(suite: SuiteEvidence) -> list[Group]:
    """Groups and their rows keep the dataset's order."""
    accepted = accepted_now(suite.plan)
    members: dict[tuple[History | None, History, int, bool], list[str]] = {}
    for name, row in suite.rows.items():
        before, now = row.digested_baseline, row.digested_current
        if now is None or now.results.size != len(row.current):
            now = row.digested_current = of_current(row.current)
        if row.baseline and (before is None or before.results.size != len(row.baseline)):
            before = row.digested_baseline = of_baseline(row.baseline)
        key = before, now, row.record.recordings, name in accepted
        if key in members:
            members[key].append(name)
        else:
            members[key] = [name]
    everything = WHOLE_SUITE in accepted
    return [
        Group(before, now, recordings, named or everything, ids)
        for (before, now, recordings, named), ids in members.items()
    ]


def count(groups: Iterable[Group]) -> int:
    return sum([len(group.ids) for group in groups])
