"""The summary on standard output. The verdict comes last, where the eye is when a command ends."""

import sys
from pathlib import Path

from evalkit.reports import examples, figures, wording
from evalkit.reports.console import Console, Style, Styled
from evalkit.reports.escaping import one_line
from evalkit.reports.groups import Entry, error_causes, group_rows, rows_in_full
from evalkit.reports.pastes import find_pastes
from evalkit.runs.run import HTML, Run
from evalkit.runs.summary import SuiteSummary, Summary, Verdict
from evalkit.text import counted, preview

CAUSES_SHOWN = 5
ROWS_LISTED = 10
TEXT_LENGTH = 400
_STYLES: dict[Verdict, Style] = {"pass": "green", "fail": "red", "error": "yellow", "skipped": "bold"}
_LABEL_STYLES: dict[str, Style] = {"Failed": "red", "Error": "red", "Undecided": "yellow"}


def print_summary(run: Run) -> None:
    out, summary = Console(sys.stdout), run.summary
    _rows(out, run)
    _errors(out, run)
    for suite in summary.suites:
        _suite(out, summary, suite)
    if len(summary.suites) > 1 and not summary.dry_run:
        _side_by_side(out, summary)
    for remark in wording.notes(summary):
        out.field("Note:", _about(summary, remark.suites) + preview(remark.text, 2000), indent=0, column=6)
    _verdict(out, run)
    folder = run.folder.absolute()
    shown = folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
    out.line()
    out.line(Styled("Run folder: ", "dim"), str(shown), Styled(f" (open {HTML} to see every row)", "dim"))


def _rows(out: Console, run: Run) -> None:
    for group in group_rows(run):
        if group.kind not in wording.GROUPS:
            continue
        entries = group.entries
        style: Style = "green" if group.kind == "improved" else "red" if entries[0].row.blocks else "yellow"
        out.line(Styled(f"{wording.GROUPS[group.kind]} ({len(entries):,})", style))
        in_full = rows_in_full(run.summary) if group.explains else 0
        for index, entry in enumerate(entries[:ROWS_LISTED]):
            _row(out, run, entry, index < in_full)
        if len(entries) > ROWS_LISTED:
            out.line(f"  … and {counted(len(entries) - ROWS_LISTED, 'more row')}")
        if len(entries) > in_full:
            out.line()


def _row(out: Console, run: Run, entry: Entry, in_full: bool) -> None:
    plan = entry.suite.plan
    suite = f" in {one_line(wording.suite_label(plan))}" if len(run.plan.suites) > 1 else ""
    out.line(
        Styled(f"  {one_line(preview(entry.row.id, 120))}", "bold"),
        f"{suite}  {one_line(wording.tally(entry.row, run.summary))}",
        Styled(f"  {one_line(wording.location(plan, entry.evidence.record))}", "dim"),
    )
    if in_full:
        for fact in examples.facts(run, entry.row, entry.evidence, TEXT_LENGTH):
            out.field(fact.label, fact.text, _LABEL_STYLES.get(fact.label, "dim"), indent=4)
        out.line()


def _errors(out: Console, run: Run) -> None:
    # One row's crash has been shown with that row.
    causes = [
        cause
        for cause in error_causes(run)
        if not (cause.crashed and len(cause.rows) == 1 and cause.first.row.blocks)
    ]
    for cause in causes[:CAUSES_SHOWN]:
        example = one_line(preview(cause.first.row.id, 120))
        out.line(Styled(cause.describe(one_line), "yellow"), f", such as {example}")
        out.field("", cause.message, column=0)
        out.line()
    if len(causes) > CAUSES_SHOWN:
        out.line(f"… and {counted(len(causes) - CAUSES_SHOWN, 'more cause')} of errors\n")


def _suite(out: Console, summary: Summary, suite: SuiteSummary) -> None:
    verdict = "dry run" if summary.dry_run else wording.VERDICTS[suite.verdict]
    out.line(
        Styled(one_line(wording.suite_label(suite)), "bold"), ": ", Styled(verdict, _STYLES[suite.verdict])
    )
    if summary.dry_run:
        out.field("Would make", wording.calls(suite))
    elif suite.rows:
        for measure in figures.measures(suite):
            out.field(measure.name.capitalize(), str(measure))
        out.field("Rows", wording.status_counts(suite))
        if suite.scored < suite.planned:
            out.field("Samples", f"{suite.scored:,} of {suite.planned:,} scored")
        if suite.compared or suite.added or suite.removed:
            seen = wording.sensitivity(suite)
            out.field("Baseline", wording.comparison_counts(suite) + (f"; {seen}" if seen else ""))
        out.field("Spent", wording.spending(suite))
    out.line()


def _side_by_side(out: Console, summary: Summary) -> None:
    table = [["Suite", "Verdict", "Pass rate", "Score"]]
    for suite in summary.suites:
        values = [measure.values for measure in figures.measures(suite)] or ["", ""]
        table.append([one_line(wording.suite_label(suite)), wording.VERDICTS[suite.verdict], *values])
    widths = [max(map(len, column)) + 2 for column in zip(*table, strict=True)]
    head, *lines = ([cell.ljust(width) for cell, width in zip(row, widths, strict=True)] for row in table)
    out.line(Styled("".join(head).rstrip(), "dim"))
    for suite, (name, verdict, *values) in zip(summary.suites, lines, strict=True):
        rest = "".join(values).rstrip()
        out.line(name, Styled(verdict if rest else verdict.rstrip(), _STYLES[suite.verdict]), rest)
    out.line()


def _verdict(out: Console, run: Run) -> None:
    summary = run.summary
    for remark in wording.warnings(summary, run.plan):
        text = _about(summary, remark.suites) + preview(remark.text, 2000)
        out.field("Warning:", text, "yellow", indent=0, column=9)
    out.line(Styled(wording.headline(summary, run.plan.shard), _STYLES[summary.verdict]))
    if summary.dry_run:
        out.field("", wording.dry_run(summary), column=0)
    if baseline := wording.baseline_label(summary):
        out.field("Baseline", baseline)
    for index, (rule, suites) in enumerate(wording.reasons(summary)):
        out.field("" if index else "Why", _about(summary, suites) + preview(rule.message, 2000), "bold")
    if remedies := wording.remedies(summary):
        out.field("What to do", "\n".join(remedies), "bold")
    for paste in find_pastes(run):
        out.line(f"\n{paste.invitation} {one_line(paste.spec)}:\n\n{paste.yaml}")


def _about(summary: Summary, suites: list[SuiteSummary]) -> str:
    return wording.about(summary, suites, one_line)
