"""A run's rows, sorted into the groups that reports keep apart."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from evalkit.gate.evidence import RowEvidence, SuiteEvidence
from evalkit.reports.examples import ends
from evalkit.runs.run import SAMPLES, Run
from evalkit.runs.summary import RowSummary
from evalkit.text import preview

# Request ids, times and addresses differ between two reports of one fault. Status codes are kept.
_INCIDENTAL = re.compile(r"\b(?![45]\d\d\b)[^\W\d]*\d\w*")
_CAUSE_LENGTH = 600


class Entry(NamedTuple):
    suite: SuiteEvidence
    row: RowSummary

    @property
    def evidence(self) -> RowEvidence:
        return self.suite.rows[self.row.id]


def group_rows(run: Run) -> defaultdict[str, list[Entry]]:
    """Rows by status, those that block first; but a row that blocks by failing is under `blocking`, and a
    new one under `added`. Rows that pass or were not run are in no group unless they are new."""
    groups: defaultdict[str, list[Entry]] = defaultdict(list)
    for summary in run.summary.suites:
        suite, added = run.suites[summary.key], set(summary.added)
        for row in summary.rows:
            blocking = row.blocks and row.failed and row.status != "regressed"
            if blocking:
                groups["blocking"].append(Entry(suite, row))
            if row.id in added:
                groups["added"].append(Entry(suite, row))
            elif not blocking and row.status not in ("passing", "not_run"):
                groups[row.status].append(Entry(suite, row))
    groups["regressed"].sort(key=lambda entry: not entry.row.blocks)
    return groups


@dataclass
class Cause:
    """One fault, and the samples that it hit."""

    source: str | None  # the assertion that could not be decided; None: the agent
    message: str  # as its first sample has it
    crashed: bool  # those samples failed; otherwise they have no score
    first: Entry
    samples: int = 0
    rows: set[str] = field(default_factory=set)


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
                    key = source, crashed, _INCIDENTAL.sub("", preview(message, _CAUSE_LENGTH))
                    if key not in causes:
                        causes[key] = Cause(source, ends(message, _CAUSE_LENGTH), crashed, Entry(suite, row))
                    causes[key].samples += 1
                    causes[key].rows.add(row.id)
    return sorted(causes.values(), key=lambda cause: (cause.crashed, -cause.samples))
