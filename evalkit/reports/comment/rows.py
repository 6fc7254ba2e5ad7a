"""The comment's sections about rows."""

from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from evalkit.reports import examples, wording
from evalkit.reports.comment.fitting import Section
from evalkit.reports.comment.markdown import (
    block,
    code,
    code_changes,
    code_lines,
    prose,
    table_head,
    table_row,
)
from evalkit.reports.comment.overview import link
from evalkit.reports.groups import (
    Cause,
    Entry,
    Group,
    error_causes,
    group_rows,
    rows_in_full,
    variant_differences,
)
from evalkit.runs.run import Run
from evalkit.runs.summary import RowSummary, SuiteSummary
from evalkit.text import counted, preview

TEXT_LENGTH = 400
ID_LENGTH = 120
MAX_VARIANT_COLUMNS = 8
_FOLDED = {
    "improved": "📈 {}",
    "flaky": "🎲 {}",
    "failing": "🔸 {}, not blocking",
    "errored": "⚠️ {}",
    "added": "➕ {}",
}


class RowSections:
    def __init__(self, run: Run, source_url: str | None) -> None:
        self.run = run
        self.source_url = source_url
        self.groups = group_rows(run)

    def culprits(self) -> list[Section[Entry]]:
        """The rows behind the verdict, in full."""
        return [section for group in self.groups if group.explains for section in self._in_full(group)]

    def doubts(self) -> list[Section[Entry]]:
        """Short lists that a reviewer should not miss."""
        return [
            self._listed(group) for group in self.groups if not group.explains and group.kind not in _FOLDED
        ]

    def others(self) -> list[Section[Any]]:
        listed = [
            self._listed(group) for group in self.groups if not group.explains and group.kind in _FOLDED
        ]
        return [*listed, self._removed(), *self._variants()]

    def errors(self, folded: bool) -> Section[Cause]:
        def write(cause: Cause) -> str:
            text = f"**{cause.describe(code)}**, such as {self._name(cause.first)}"
            return f"{text}:\n\n{block(cause.message)}\n\n" if cause.message else f"{text}.\n\n"

        causes = error_causes(self.run)
        if folded:
            fold = f"⚠️ {counted(len(causes), 'cause')} of errors"
            return Section("error", causes, write, fold=fold, most=10)
        return Section("error", causes, write, "### Errors\n\n", most=10)

    def _in_full(self, group: Group) -> list[Section[Entry]]:
        noun = {"blocking": "failed row", "weakest": "weak row"}.get(group.kind, f"{group.kind} row")
        unfolded = rows_in_full(self.run.summary)
        first, rest = group.entries[:unfolded], group.entries[unfolded:]
        return [
            Section(noun, first, self._card, f"### {wording.GROUPS[group.kind]}\n\n"),
            Section(noun, rest, self._card, fold=counted(len(rest), f"more {noun}"), most=100),
        ]

    def _card(self, entry: Entry) -> str:
        facts = examples.facts(self.run, entry.row, entry.evidence, TEXT_LENGTH)
        data = {fact.label: fact.text for fact in facts if fact.kind == "data"}
        cells = {label: code_lines(text) for label, text in data.items()}
        if "Before" in data and "After" in data:
            cells["Before"], cells["After"] = code_changes(data["Before"], data["After"])
        lines = [
            (label.replace(" ", "&nbsp;"), cells[label] if kind == "data" else prose(text))
            for label, text, kind in facts
        ]
        title = f"**{self._name(entry)}** · {self._tally(entry.row)} · {self._location(entry)}\n\n"
        if len(lines) < 2:  # a table would be all heading
            return title + "".join(f"> {label}: {text}\n\n" for label, text in lines)
        return title + table_head(*lines[0]) + "".join(map(table_row, lines[1:])) + "\n"

    def _listed(self, group: Group) -> Section[Entry]:
        def write(entry: Entry) -> str:
            question = examples.question(entry.evidence.record, 80)
            asked = f"<br><sub>{code(question[0].text)}</sub>" if question else ""
            result = self._tally(entry.row)
            if group.kind != "improved" and (names := examples.failing_checks(entry.evidence)):
                result += f"<br><sub>fails {code(names)}</sub>"
            return table_row((self._name(entry) + asked, result, self._location(entry)))

        noun, head = f"{group.kind} row", table_head("Row", "Result", "Where")
        if group.kind not in _FOLDED:
            return Section(noun, group.entries, write, f"### {wording.GROUPS[group.kind]}\n\n{head}", most=15)
        fold = _FOLDED[group.kind].format(counted(len(group.entries), noun))
        return Section(noun, group.entries, write, head, fold)

    def _removed(self) -> Section[tuple[SuiteSummary, str]]:
        def write(item: tuple[SuiteSummary, str]) -> str:
            return f"- {code(preview(item[1], ID_LENGTH))}{self._in_suite(wording.suite_label(item[0]))}\n"

        gone = [(suite, row) for suite in self.run.summary.suites for row in suite.removed]
        return Section("removed row", gone, write, fold=f"➖ {counted(len(gone), 'removed row')}")

    def _variants(self) -> list[Section[Any]]:
        def write(rows: list[RowSummary]) -> str:
            cells = map(_variant_cell, rows[:MAX_VARIANT_COLUMNS])
            return table_row((code(preview(rows[0].id, ID_LENGTH)), *cells))

        sections = []
        for suites, rows in variant_differences(self.run.summary):
            names = [code(preview(suite.variant, 80)) for suite in suites[:MAX_VARIANT_COLUMNS]]
            head = table_head(code(preview(suites[0].name, 80)), *names)
            fold = f"🔀 {counted(len(rows), 'row')} on which the variants differ"
            sections.append(Section("variant row", rows, write, head, fold))
        return sections

    def _name(self, entry: Entry) -> str:
        return code(preview(entry.row.id, ID_LENGTH)) + self._in_suite(wording.suite_label(entry.suite.plan))

    def _in_suite(self, label: str) -> str:
        return f" in {code(label)}" if len(self.run.plan.suites) > 1 else ""

    def _tally(self, row: RowSummary) -> str:
        return prose(wording.tally(row, self.run.summary))

    def _location(self, entry: Entry) -> str:
        plan, record = entry.suite.plan, entry.evidence.record
        label, path = code(wording.location(plan, record)), PurePosixPath(plan.dataset)
        if not self.source_url or path.is_absolute() or ".." in path.parts:
            return label
        # GitHub shows these as a table unless asked not to, and a table has no line anchors.
        plain = "?plain=1" if path.suffix.lower() in (".csv", ".tsv") else ""
        anchor = f"{plain}#L{record.line}" if record.line else ""
        return link(label, f"{self.source_url.rstrip('/')}/{quote(plan.dataset, errors='replace')}{anchor}")


def _variant_cell(row: RowSummary) -> str:
    if not (scored := row.passed + row.failed):
        return "not scored"
    return f"{'✅' if not row.failed else '🎲' if row.passed else '❌'} {row.passed} of {scored}"
