"""A file of labelled answers, or of pairs with the better one marked."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalkit.agents.replies import read_value
from evalkit.errors import AgentFailed, EvalkitError, Problems
from evalkit.response import Response
from evalkit.spec.columns import folded, listed
from evalkit.spec.formats import read_records
from evalkit.spec.mapping import ColumnMapping, has_column, no_such_column, value_at
from evalkit.spec.rows import is_blank, shape
from evalkit.spec.scalars import described, read_number, sentence
from evalkit.spec.sections import DatasetSpec
from evalkit.spec.suite import Record, Row
from evalkit.text import as_text

# The columns that are tried for each part, unless an option of that name gives one.
_USUAL_COLUMNS = {
    "label": ("label", "winner"),
    "output": ("output", "answer", "response"),
    "output-a": ("output_1", "output_a", "answer_1", "answer_a", "response_1", "response_a"),
    "output-b": ("output_2", "output_b", "answer_2", "answer_b", "response_2", "response_b"),
    "input": ("input", "question", "prompt", "instruction"),
}
_PASSES = ("pass", "passed", "true", "yes", "y", "good", "correct", "1")
_FAILS = ("fail", "failed", "false", "no", "n", "bad", "incorrect", "0")
_ANSWER_LABELS = dict.fromkeys(_PASSES, "pass") | dict.fromkeys(_FAILS, "fail")
_PAIR_LABELS = {"1": "A", "a": "A", "first": "A", "2": "B", "b": "B", "second": "B", "tie": "tie"}


@dataclass(frozen=True)
class Item:
    row: Row
    response: Response  # of a pair, the first
    rival: str | None  # the second
    label: str  # pass or fail; A, B or tie
    group: str | None


@dataclass(frozen=True)
class Labelled:
    shown_path: str
    items: list[Item]
    unlabelled: int

    @property
    def are_pairs(self) -> bool:
        return self.items[0].rival is not None


def read_labelled(path: Path, named: Mapping[str, str], pass_from: float | None) -> Labelled:
    """`named` has the columns that the user gave, by option."""
    shown_path = str(path)
    wanted = {*named.values(), *(column for usual in _USUAL_COLUMNS.values() for column in usual)}
    records = read_records(path, shown_path, wanted)
    if not records:
        raise EvalkitError(f"{shown_path}: there are no rows.")
    reader = _Reader(_columns(records, named, shown_path), pass_from)
    items: list[Item] = []
    problems = []
    for record in records:
        try:
            items += filter(None, [reader.item(record)])
        except (ValueError, AgentFailed) as error:
            problems.append(f"{shown_path}:{record.line}: {sentence(error)}")
    if problems:
        raise Problems(problems)
    if not items:
        raise EvalkitError(f"{shown_path}: no row has a label in {described(reader.columns['label'])}.")
    return Labelled(shown_path, items, len(records) - len(items))


def _columns(records: list[Record], named: Mapping[str, str], shown_path: str) -> dict[str, str]:
    def present(column: str) -> bool:
        return any(has_column(record.fields, column) for record in records)

    found = tuple(dict.fromkeys(column for record in records for column in record.fields))
    for option, column in named.items():
        if not present(column):
            raise EvalkitError(f"{shown_path}: --{option}: {no_such_column(column, found)}")
    usual = {part: next(filter(present, columns), None) for part, columns in _USUAL_COLUMNS.items()}
    columns = {part: column for part, column in usual.items() if column} | dict(named)
    if "output" in named or not columns.keys() & {"output-a", "output-b"}:
        needed = ["label", "output"]
        columns.pop("output-b", None)
    else:
        needed = ["label", "output-a", "output-b"]
    for part in needed if present("messages") else [*needed, "input"]:
        if part not in columns:
            raise EvalkitError(
                f"{shown_path}: no column {_USUAL_COLUMNS[part][0]!r}. Name it with --{part} COLUMN. "
                f"Columns found: {listed(found)}."
            )
    return columns


class _Reader:
    def __init__(self, columns: dict[str, str], pass_from: float | None) -> None:
        self.columns = columns
        self._pass_from = pass_from
        self._mapping = ColumnMapping(
            DatasetSpec(input=columns.get("input"), expected=columns.get("expected"), id=columns.get("id"))
        )

    def item(self, record: Record) -> Item | None:
        """None for a row without a label. Raises ValueError."""
        label = self._cell(record, "label")
        if is_blank(label):
            return None
        fields = dict(self._mapping.apply(record.fields))
        shape(fields)
        name = f"line {record.line}" if is_blank(fields.get("id")) else as_text(fields["id"])
        row = Row(name, record.line, fields)
        if row.input is None:
            raise ValueError("this row has no input")
        group = as_text(self._cell(record, "by") or "") if "by" in self.columns else None
        if "output-b" not in self.columns:
            return Item(row, self._response(record, "output"), None, self._answer_label(label), group)
        first, second = self._response(record, "output-a"), self._response(record, "output-b")
        return Item(row, first, second.text, self._pair_label(label), group)

    def _cell(self, record: Record, part: str) -> Any:
        column = self.columns[part]
        return value_at(record.fields, column) if has_column(record.fields, column) else None

    def _response(self, record: Record, part: str) -> Response:
        if not has_column(record.fields, self.columns[part]):
            raise ValueError(f"this row has no {described(self.columns[part])}")
        answer = self._cell(record, part)
        return read_value("" if answer is None else answer)

    def _answer_label(self, label: Any) -> str:
        if self._pass_from is not None and (rating := read_number(as_text(label).strip())) is not None:
            return "pass" if rating >= self._pass_from else "fail"
        if known := _ANSWER_LABELS.get(_spelling(label)):
            return known
        raise ValueError(
            f"the label {described(label)} is not pass or fail (or yes/no, true/false, 1/0). "
            "For ratings, give the lowest that passes with --pass-from"
        )

    def _pair_label(self, label: Any) -> str:
        by_column = {folded(self.columns["output-a"]): "A", folded(self.columns["output-b"]): "B"}
        if known := (_PAIR_LABELS | by_column).get(_spelling(label)):
            return known
        raise ValueError(f"the label {described(label)} is not 1, 2, A, B, tie or the better answer's column")


def _spelling(label: Any) -> str:
    """A spreadsheet with blank cells exports 1 as 1.0."""
    return folded(as_text(label)).removesuffix(".0")
