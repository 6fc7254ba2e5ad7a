"""Records as rows: columns mapped, fields shaped, ids given and recordings grouped."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from evalkit.errors import Problems
from evalkit.masking import mask
from evalkit.spec.columns import find_column, listed
from evalkit.spec.formats import TABLE_SEPARATORS, YAML_SUFFIXES
from evalkit.spec.identity import question_id, tell_apart
from evalkit.spec.json_reader import json_in_cell
from evalkit.spec.mapping import ColumnMapping, has_column, value_at
from evalkit.spec.rows import ASKED, is_blank, located, shape
from evalkit.spec.scalars import Word, as_typed, described, each_scalar, sentence, settled
from evalkit.spec.suite import Record, Row, Suite
from evalkit.text import Numeral


class RowReader:
    def __init__(self, suite: Suite, mapping: ColumnMapping, suffix: str, folder: Path) -> None:
        self._mapping = mapping
        self._is_table = suffix in TABLE_SEPARATORS
        self._is_yaml = suffix in YAML_SUFFIXES
        self._folders = (folder, suite.folder)
        self._recorded = suite.spec.agent.recorded
        self._must_pass = tuple(suite.spec.gate.must_pass)

    def read(self, records: Sequence[Record], take: int | None, where: Callable[[Record], str]) -> list[Row]:
        rows: list[Row] = []
        unnamed: list[Row] = []
        by_id: dict[str, Row] = {}
        later_lines: dict[str, list[Row]] = {}
        problems: list[str] = []
        for number, record in enumerate(records, 1):
            full = len(rows) + len(problems) == take
            if full and (problems or not self._recorded):  # later lines may be samples of a row taken
                break
            try:
                row = self._row(record)
                if is_blank(row.fields.get("id")):
                    unnamed.append(row)
                elif (first := by_id.setdefault(row.id, row)) is not row:
                    self._allow_repeat(first)
                    later_lines.setdefault(row.id, []).append(row)
                    continue
            except ValueError as error:
                which = "" if record.line else f"row {number:,} that the function yielded: "
                problems.append(f"{where(record)}: {which}{sentence(error)}")
                continue
            if not full:
                rows.append(row)
        if problems:
            raise Problems(problems)
        for row_id, later in later_lines.items():
            first = by_id[row_id]
            first.later_lines = tuple(later)
            first.recordings += tuple(line.recordings[0] for line in later)
        grading = ["expected", "assertions", "tags", self._mapping.mapped.get("expected"), self._recorded]
        tell_apart(unnamed, list(filter(None, grading)))
        return rows

    def _allow_repeat(self, first: Row) -> None:
        if not self._recorded:
            at = f" (first on line {first.line})" if first.line else ""
            raise ValueError(f"the id {described(first.id)} is repeated{at}. Give each row its own")

    def _row(self, record: Record) -> Row:
        fields = self._mapping.apply(record.fields)
        row = Row("", record.line, fields, cells=self._is_table)
        typed = self._mapping.apply(record.typed) if record.typed else fields
        if record.typed:
            _keep_as_typed(row, typed)
        if self._is_yaml and "input" in fields:
            fields["input"] = as_typed(fields["input"])
        if self._recorded:
            self._take_recording(row, self._recorded, typed)
        shape(fields)
        if self._must_pass and "tags" in fields:  # `Critical` must not slip past `must_pass: [critical]`
            fields["tags"] = [find_column(tag, self._must_pass) or tag for tag in fields["tags"]]
        if self._is_table and fields.get("input") == "":
            del fields["input"]
        if row.input is None and row.user is None and not fields.get("messages"):
            filled = listed(name for name, value in record.fields.items() if not is_blank(value))
            raise ValueError(f"the row has no input, only {filled}. Fill it in, or remove the row")
        row.id = question_id(row) if is_blank(given := fields.get("id")) else _explicit_id(given)
        if "attachments" in fields:
            fields["attachments"] = [located(name, self._folders) for name in fields["attachments"]]
        return row

    def _take_recording(self, row: Row, column: str, typed: dict[str, Any]) -> None:
        recording = value_at(typed, column) if has_column(typed, column) else None
        if recording is None:
            raise ValueError(
                f"the row has no {described(column)}, which agent.recorded names as its response"
            )
        if self._is_yaml:
            recording = _answer(recording)
        elif self._is_table:
            with suppress(ValueError, RecursionError):  # an answer may well start with a bracket
                if isinstance(recording, str):
                    msgspec.json.decode(recording)  # our own reader forgives what `valid_json` must not
                recording = json_in_cell(recording)
        row.recordings = (recording,)
        if column.lower() == "messages":
            # The transcript is the answer, so only its opening is the question.
            del row.fields["messages"]
            if is_blank(row.fields.get("input")) and isinstance(recording, list):
                said = (m for m in recording if isinstance(m, dict) and m.get("role") == "user")
                row.fields["input"] = next(said, {}).get("content")


def _keep_as_typed(row: Row, typed: dict[str, Any]) -> None:
    """For YAML: `True` is text where the contract wants text, and `1.50` a number inside an answer."""
    for name in typed.keys() & {"id", "input", "tags", "turns", "messages"}:
        if name != "input" or isinstance(typed[name], str):
            row.fields[name] = each_scalar(typed[name], _spelling)
    for name in typed.keys() & {"expected", "assertions"}:
        row.fields[name] = _answer(typed[name])
    row.typed = {name: value for name, value in typed.items() if name not in (*ASKED, "tags")}


def _spelling(scalar: Any) -> Any:
    return str(scalar) if isinstance(scalar, Word | Numeral) else scalar


def _answer(value: Any) -> Any:
    return settled(value) if isinstance(value, dict | list) else _spelling(value)


def _explicit_id(value: Any) -> str:
    if isinstance(value, dict | list):
        raise ValueError(f"id must be text or a number, but it is {described(value)}")
    return mask(as_typed(value).strip())
