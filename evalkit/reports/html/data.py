"""A run as the report's views read it (static/data.js), in the file and in the dashboard alike.

The first line is the run as a whole. Each further line is a row: its entry in the table, a tab, and its
samples, which the browser parses only when it needs them. Rows come in the order in which they matter, so
that the room for samples goes to those. No line holds a `<`, so none can end the element around it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import json, structs

from evalkit.gate.evidence import Outcome, RowEvidence, SuiteEvidence
from evalkit.reports import wording
from evalkit.reports.html.samples import SampleReader, inert
from evalkit.runs.run import Run
from evalkit.runs.summary import RowSummary
from evalkit.text import preview

_ALL_PREVIEWS = 4_000_000  # characters, shared among the rows
_PREVIEW_RANGE = (40, 200)
_ORDER = ("regressed", "suspect", "accepted", "errored", "failing", "flaky", "improved", "passing", "not_run")
_RANK = {status: rank for rank, status in enumerate(_ORDER)}
_encode = json.Encoder().encode


def report_lines(run: Run) -> Iterator[bytes]:
    yield inert(_encode(_head(run))) + b"\n"
    suites = list(run.suites.values())
    shortest, longest = _PREVIEW_RANGE
    width = max(shortest, min(longest, _ALL_PREVIEWS // (sum(len(suite.rows) for suite in suites) or 1)))
    with SampleReader(run) as reader:
        for number, summary in _by_importance(run):
            row = suites[number].rows[summary.id]
            entry = inert(_encode(_entry(number, summary, row, width)))
            yield b"%b\t%b\n" % (entry, reader.within_budget(row))


def asked(row: RowEvidence, width: int) -> str:
    """The start of what a row asks."""
    return "" if row.record.input is None else preview(row.record.input, width)


def _head(run: Run) -> dict[str, Any]:
    suites = [
        {
            **structs.asdict(structs.replace(summary, rows=[], regressions=[])),
            "label": wording.suite_label(summary),
            "sensitivity": wording.sensitivity(summary),
            "dataset": suite.plan.dataset,
            "spec": suite.plan.spec,
            "judge_model": suite.plan.judge_model,
            "models": sorted(suite.models)[:10],
            "assertions": _assertions(suite),
        }
        for summary, suite in zip(run.summary.suites, run.suites.values(), strict=True)
    ]
    return {
        **structs.asdict(run.summary),
        "suites": suites,
        "headline": wording.headline(run.summary),
        "warnings": _warnings(run),
        "scores_only": run.plan.scores_only,
        "evalkit": run.plan.evalkit,
    }


def _warnings(run: Run) -> list[str]:
    """Those about the whole run. A suite's own are shown with the suite."""
    remarks = [remark.text for remark in wording.warnings(run.summary, run.plan) if not remark.suites]
    return [wording.dry_run(run.summary), *remarks] if run.summary.dry_run else remarks


def _assertions(suite: SuiteEvidence) -> list[dict[str, Any]]:
    rows = suite.rows.values()
    after = _tallies(outcome for row in rows for outcome in row.current)
    before = _tallies(outcome for row in rows for outcome in row.baseline or ())
    return [{"name": name, "after": tally, "before": before.get(name)} for name, tally in after.items()]


def _tallies(outcomes: Iterable[Outcome]) -> dict[str, dict[str, int]]:
    tallies: dict[str, dict[str, int]] = {}
    for checks, count in Counter(o.checks for o in outcomes if o.purpose == "planned").items():
        for name, passed in checks:
            tally = tallies.setdefault(name, {"passed": 0, "of": 0})
            tally["passed"] += count * passed
            tally["of"] += count
    return tallies


def _by_importance(run: Run) -> Iterator[tuple[int, RowSummary]]:
    groups: dict[tuple[int, int], list[RowSummary]] = defaultdict(list)
    for number, suite in enumerate(run.summary.suites):
        for row in suite.rows:
            groups[_RANK[row.status] - len(_RANK) * row.blocks, number].append(row)
    for (_, number), rows in sorted(groups.items()):
        for row in rows:
            yield number, row


def _entry(suite: int, summary: RowSummary, row: RowEvidence, width: int) -> tuple[Any, ...]:
    """Positional, since names would double the size of a large run's table."""
    failing: dict[str, None] = {}
    usd = seconds = 0.0
    priced = timed = 0
    for outcome in row.current:
        if outcome.crashed:
            failing["(the agent crashed)"] = None
        elif outcome.status == "failed":
            failing.update((name, None) for name, passed in outcome.checks if not passed)
        if outcome.usd is not None:
            usd += outcome.usd
            priced += 1
        if outcome.seconds is not None:
            seconds += outcome.seconds
            timed += 1
    seen = summary.comparison
    return (
        suite,
        summary.id,
        summary.status,
        int(summary.blocks),
        summary.passed,
        summary.failed,
        summary.errored,
        summary.score,
        seen and (seen.before.passed, seen.before.of, seen.after.passed, seen.after.of, seen.assertion),
        row.record.line,
        row.record.tags,
        [*failing],
        round(usd / priced, 8) if priced else None,
        round(seconds / timed, 5) if timed else None,
        asked(row, width),
    )
