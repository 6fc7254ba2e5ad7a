"""A suite's rows, from a file, from the spec itself or from a function."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError, Problems
from evalkit.masking import mask
from evalkit.spec.columns import listed
from evalkit.spec.files import absolute, shown
from evalkit.spec.formats import TABLE_SEPARATORS, YAML_SUFFIXES, not_a_row, read_records
from evalkit.spec.identity import question_id, tell_apart
from evalkit.spec.json_reader import check_nesting, json_in_cell
from evalkit.spec.mapping import ColumnMapping, has_column, no_such_column, value_at
from evalkit.spec.rows import ASKED, CONTRACT, is_blank, located, shape
from evalkit.spec.scalars import as_typed, described, sentence, settled, well_formed
from evalkit.spec.sections import DatasetSpec
from evalkit.spec.suite import Record, Row, Suite, nearest_line


@dataclass
class Dataset:
    path: Path  # the spec itself for inline rows, and for those of a function
    shown_path: str
    rows: list[Row]
    columns: tuple[str, ...] = ()  # of all rows, also those that `take` or a filter leaves out
    source_line: int = 1  # stands in for the line of a row that a function yielded

    def where(self, row: Row | Record) -> str:
        return f"{self.shown_path}:{row.line or self.source_line}"


def load_dataset(
    suite: Suite, root: Path, *, override: Path | None = None, yielded: list[Any] | None = None
) -> Dataset:
    """`override` replaces the spec's source. `yielded` is what a `python` source gave."""
    source = suite.spec.dataset
    if not isinstance(source, DatasetSpec):
        source = DatasetSpec(path=source if isinstance(source, str) else None)
    mapping = ColumnMapping(source)
    dataset = Dataset(suite.path, suite.shown_path, [])
    records: Sequence[Record]
    if override or source.path:
        dataset.path = absolute(root, override) if override else absolute(suite.folder, source.path or "")
        dataset.shown_path = shown(dataset.path, root)
        wanted = [*mapping.mapped.values(), *CONTRACT, *filter(None, [suite.spec.agent.recorded])]
        records = read_records(dataset.path, dataset.shown_path, wanted)
    else:
        dataset.source_line = nearest_line(suite.lines, ("dataset", "python"))
        records = _yielded(yielded or [], suite) if source.python else suite.inline
    if not records:
        raise EvalkitError(
            f"{dataset.shown_path}:{dataset.source_line}: the dataset has no rows. Add one, with an input."
        )
    columns = tuple(dict.fromkeys(chain.from_iterable(record.fields for record in records)))
    _check_columns(suite, dataset, records, mapping, columns, overridden=override is not None)
    _RowReader(suite, dataset, mapping, from_json=bool(source.python and not override)).read(
        records, source.take
    )
    dataset.columns = tuple(dict.fromkeys((*columns, *mapping.mapped)))
    return dataset


def _yielded(values: list[Any], suite: Suite) -> list[Record]:
    for number, value in enumerate(values, 1):
        where = f"{suite.where('dataset', 'python')}: row {number:,} that the function yielded"
        if not isinstance(value, dict):
            raise EvalkitError(f"{where}: {not_a_row(value)}")
        try:
            check_nesting(value)
        except ValueError as error:
            raise EvalkitError(f"{where}: {error}.") from None
    return [Record(None, well_formed(value)) for value in values]


def _check_columns(
    suite: Suite,
    dataset: Dataset,
    records: Sequence[Record],
    mapping: ColumnMapping,
    columns: tuple[str, ...],
    overridden: bool,
) -> None:
    def present(column: str) -> bool:
        return any(has_column(record.fields, column) for record in records)

    problems = []
    for name, column in list(mapping.mapped.items()):
        if present(column):
            continue
        if overridden and present(name):
            del mapping.mapped[name]
        else:
            where = suite.where("dataset", name)
            problems.append(f"{where}: {dataset.shown_path} has {no_such_column(column, columns)}")
    if (recorded := suite.spec.agent.recorded) and not present(recorded):
        where = suite.where("agent", "recorded")
        problems.append(f"{where}: {dataset.shown_path} has {no_such_column(recorded, columns)}")
    if "input" not in mapping.mapped and not any(map(present, ("input", "messages", "turns", "user"))):
        problems.append(f"{dataset.where(records[0])}: {no_such_column('input', columns)} {_NAME_THE_INPUT}")
    if problems:
        raise Problems(problems)


_NAME_THE_INPUT = "Name the one to use in the spec: dataset: {path: FILE, input: COLUMN}."


class _RowReader:
    def __init__(self, suite: Suite, dataset: Dataset, mapping: ColumnMapping, from_json: bool) -> None:
        suffix = "" if from_json else dataset.path.suffix.lower()
        self._dataset = dataset
        self._mapping = mapping
        self._is_table = suffix in TABLE_SEPARATORS
        self._is_yaml = suffix in YAML_SUFFIXES
        self._folders = (dataset.path.parent, suite.folder)
        self._recorded = suite.spec.agent.recorded

    def read(self, records: Sequence[Record], take: int | None) -> None:
        rows = self._dataset.rows
        by_id: dict[str, Row] = {}
        later_lines: dict[str, list[Row]] = {}
        unnamed: list[Row] = []
        problems: list[str] = []
        for number, record in enumerate(records, 1):
            full = len(rows) + len(problems) == take
            if full and (problems or not self._recorded):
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
                problems.append(f"{self._dataset.where(record)}: {which}{sentence(error)}")
                continue
            if not full:
                rows.append(row)
        if problems:
            raise Problems(problems)
        for row_id, later in later_lines.items():
            lines = [by_id[row_id], *later]
            lines[0].recordings = tuple(line.recordings[0] for line in lines)
            lines[0].recorded_fields = tuple(line.fields for line in lines)
        grading = ["expected", "assertions", "tags", self._mapping.mapped.get("expected"), self._recorded]
        tell_apart(unnamed, list(filter(None, grading)))

    def _allow_repeat(self, first: Row) -> None:
        if not self._recorded:
            at = f" (first on line {first.line})" if first.line else ""
            raise ValueError(f"the id {described(first.id)} is repeated{at}. Give each row its own")

    def _row(self, record: Record) -> Row:
        fields = self._mapping.apply(record.fields)
        row = Row("", record.line, fields, cells=self._is_table)
        if record.typed:
            row.typed = self._keep_typed(record.typed, fields)
        if self._is_yaml and "input" in fields:
            fields["input"] = as_typed(fields["input"])
        if self._recorded:
            self._take_recording(row, self._recorded, record.typed)
        shape(fields)
        if self._is_table and fields.get("input") == "":
            del fields["input"]
        if row.input is None and row.user is None and not fields.get("messages"):
            filled = (name for name, value in record.fields.items() if not is_blank(value))
            raise ValueError(
                f"the row has no input. Its columns: {listed(filled)}. Fill it in or remove the row"
            )
        row.id = question_id(row) if is_blank(given := fields.get("id")) else _explicit_id(given)
        if "attachments" in fields:
            fields["attachments"] = [located(name, self._folders) for name in fields["attachments"]]
        return row

    def _keep_typed(self, typed: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
        """What is never sent as a question keeps the numbers inside its lists and mappings."""
        typed = self._mapping.apply(typed)
        for name in ("expected", "assertions"):
            if isinstance(typed.get(name), dict | list):
                fields[name] = settled(typed[name])
        return {name: value for name, value in typed.items() if name not in (*ASKED, "tags")}

    def _take_recording(self, row: Row, column: str, typed: dict[str, Any] | None) -> None:
        fields = row.fields
        recording = value_at(fields, column) if has_column(fields, column) else None
        if recording is None:
            raise ValueError(
                f"the row has no {described(column)}, which agent.recorded names as its response"
            )
        if typed and isinstance(recording, dict | list):
            recording = settled(value_at(typed, column))
        if self._is_table:
            with suppress(ValueError):  # an answer may well start with a bracket
                recording = json_in_cell(recording)
        row.recordings = (recording,)
        if column.lower() == "messages":
            # The transcript is the answer, so only its opening is the question.
            del fields["messages"]
            if is_blank(fields.get("input")) and isinstance(recording, list):
                asked = (
                    m.get("content") for m in recording if isinstance(m, dict) and m.get("role") == "user"
                )
                fields["input"] = next(asked, None)


def _explicit_id(value: Any) -> str:
    if isinstance(value, dict | list):
        raise ValueError(f"id must be text or a number, but it is {described(value)}")
    return mask(as_typed(value).strip())
