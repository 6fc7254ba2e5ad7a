"""A run's rows, sorted into the groups that reports keep apart."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from heapq import nlargest
from typing import NamedTuple

from evalkit.gate.evidence import RowEvidence, SuiteEvidence
from evalkit.reports.examples import ends
from evalkit.runs.run import SAMPLES, Run
from evalkit.runs.summary import RowSummary, SuiteSummary, Summary
from evalkit.text import counted, preview

# Request ids, times and addresses differ between two reports of one fault. Status codes are kept.
_INCIDENTAL = re.compile(r"\b(?![45]\d\d\b)[^\W\d]*\d\w*")
_CAUSE_LENGTH = 600
_KINDS = (
    "regressed",
    "blocking",
    "weakest",
    "suspect",
    "accepted",
    "improved",
    "flaky",
    "failing",
    "errored",
    "added",
)
_WEAKEST = 3


class Entry(NamedTuple):
    suite: SuiteEvidence
    row: RowSummary

    @property
    def evidence(self) -> RowEvidence:
        return self.suite.rows[self.row.id]


class Group(NamedTuple):
    kind: str  # a row status, `blocking`, `weakest` or `added`
    entries: list[Entry]

    @property
    def explains(self) -> bool:
        """These rows are behind the verdict, so reports show them in full."""
        return self.kind in ("regressed", "blocking", "weakest")


def group_rows(run: Run) -> list[Group]:
    """The groups that have rows, gravest first. A row that blocks by failing is under `blocking`, and a
    new one under `added`. Rows that pass or were not run are in no group unless they are new. Where a suite
    fails as a whole and no row blocks, a few of its rows are under `weakest` as well."""
    found: dict[str, list[Entry]] = {kind: [] for kind in _KINDS}
    for summary in run.summary.suites:
        suite, added, failures = run.suites[summary.key], set(summary.added), blocking_failures(summary)
        for row in summary.rows:
            blocking = row.id in failures and row.status != "regressed"
            if blocking:
                found["blocking"].append(Entry(suite, row))
            if row.id in added:
                found["added"].append(Entry(suite, row))
            elif not blocking and row.status in found:
                found[row.status].append(Entry(suite, row))
        if not failures:
            found["weakest"] += _weakest(suite, summary)
    found["regressed"].sort(key=lambda entry: not entry.row.blocks)
    return [Group(kind, entries) for kind, entries in found.items() if entries]


def rows_in_full(summary: Summary) -> int:
    """How many of a group to show at first sight. Without a verdict, the errors matter more."""
    return 1 if summary.verdict == "error" else 5


def blocking_failures(suite: SuiteSummary) -> set[str]:
    """The rows that block because they failed, and not because too little is known of them."""
    if all(rule.verdict != "fail" for rule in suite.rules):
        return set()
    # Not by its counts: a must-pass row may have failed only in a further run.
    return {
        row.id for row in suite.rows if row.blocks and (row.passed or row.failed or row.status == "regressed")
    }


def _weakest(suite: SuiteEvidence, summary: SuiteSummary) -> list[Entry]:
    """The rows that fell most, or under a floor those that score lowest."""
    failed = {rule.rule for rule in summary.rules if rule.verdict == "fail"}
    if failed.isdisjoint(("max_drop", "min_score", "min_pass_rate")):
        return []

    def shortfall(row: RowSummary) -> float:
        if row.score is None or row.status in ("regressed", "accepted"):
            return 0
        if "max_drop" not in failed:
            return 1 - row.score + row.failed / (row.passed + row.failed)
        return (_baseline_score(suite.rows[row.id]) or 0) - row.score

    return [Entry(suite, row) for row in nlargest(_WEAKEST, summary.rows, shortfall) if shortfall(row) > 1e-9]


def _baseline_score(row: RowEvidence) -> float | None:
    scores = [outcome.score for outcome in row.baseline or () if outcome.score is not None]
    return sum(scores) / len(scores) if scores else None


def variant_differences(summary: Summary) -> Iterator[tuple[list[SuiteSummary], list[list[RowSummary]]]]:
    """For each suite with several variants: those, and the rows that pass more often in one than another."""
    variants: dict[str, list[SuiteSummary]] = {}
    for suite in summary.suites:
        if suite.scored:
            variants.setdefault(suite.name, []).append(suite)
    for suites in variants.values():
        if len(suites) > 1:
            by_id = [{row.id: row for row in suite.rows} for suite in suites]
            shared = ([rows[id] for rows in by_id] for id in by_id[0] if all(id in rows for rows in by_id))
            yield suites, sorted(filter(_spread, shared), key=_spread, reverse=True)


def _spread(rows: list[RowSummary]) -> float:
    rates = [row.passed / (row.passed + row.failed) for row in rows if row.passed + row.failed]
    return max(rates) - min(rates) if rates else 0


@dataclass
class Cause:
    """One fault, and the samples that it hit."""

    source: str | None  # the assertion that could not be decided; None: the agent
    message: str  # as its first sample has it
    crashed: bool  # those samples failed; otherwise they have no score
    first: Entry
    samples: int = 0
    rows: set[str] = field(default_factory=set)

    def describe(self, quote: Callable[[str], str]) -> str:
        extent = f"{counted(self.samples, 'sample')} of {counted(len(self.rows), 'row')}"
        if self.source is not None:
            return f"The check {quote(preview(self.source, 80))} could not decide {extent}"
        return f"The agent {'failed' if self.crashed else 'could not be reached'} on {extent}"


@lru_cache(maxsize=256)
def _signature(message: str) -> str:
    return _INCIDENTAL.sub("", message)


def error_causes(run: Run) -> list[Cause]:
    """Why samples errored or the agent crashed, commonest first."""
    causes: dict[tuple[str | None, bool, str], Cause] = {}
    for summary in run.summary.suites:
        suite = run.suites[summary.key]
        for row in summary.rows:
            hit = [each for each in suite.rows[row.id].current if each.crashed or each.status == "errored"]
            for sample in run.fetch(SAMPLES, hit):
                faults: list[tuple[str | None, str]] = [
                    (result.name, result.message) for result in sample.results if result.status == "errored"
                ]
                crashed = sample.status == "failed"
                for source, message in faults if sample.response and faults else [(None, sample.error)]:
                    text = ends(message, _CAUSE_LENGTH)
                    key = source, crashed, _signature(text)
                    if key not in causes:
                        causes[key] = Cause(source, text, crashed, Entry(suite, row))
                    causes[key].samples += 1
                    causes[key].rows.add(row.id)
    return sorted(causes.values(), key=lambda cause: (cause.crashed, -cause.samples))
