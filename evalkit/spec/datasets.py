"""A suite's rows, from a file, from the spec itself or from a function."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError, Problems
from evalkit.spec.files import absolute, shown
from evalkit.spec.formats import USUAL_COLUMNS, not_a_row, read_records
from evalkit.spec.json_reader import check_nesting
from evalkit.spec.mapping import ColumnMapping, has_column, no_such_column
from evalkit.spec.row_reader import RowReader
from evalkit.spec.scalars import described, well_formed
from evalkit.spec.sections import DatasetSpec
from evalkit.spec.suite import Record, Row, Suite, nearest_line

_NAME_THE_INPUT = "Name the one to use in the spec: dataset: {path: FILE, input: COLUMN}."


@dataclass
class Dataset:
    path: Path  # the spec itself for inline rows, and for those of a function
    shown_path: str
    rows: list[Row]
    columns: tuple[str, ...] = ()  # of all rows, also those that `take` or a filter leaves out
    size: int = 0  # likewise
    named_columns: tuple[str, ...] = ()  # those to which the spec gives a role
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
    dataset.named_columns = (*mapping.mapped.values(), *filter(None, [suite.spec.agent.recorded]))
    records: Sequence[Record]
    if override or source.path:
        dataset.path = absolute(root, override) if override else absolute(suite.folder, source.path or "")
        dataset.shown_path = shown(dataset.path, root)
        if not os.path.isfile(dataset.path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
            raise EvalkitError(_no_such_file(suite, dataset.shown_path, overridden=override is not None))
        records = read_records(dataset.path, dataset.shown_path, [*dataset.named_columns, *USUAL_COLUMNS])
    else:
        dataset.source_line = nearest_line(suite.lines, ("dataset", "python"))
        records = _yielded(yielded or [], suite) if source.python else suite.inline
    if not records:
        raise EvalkitError(
            f"{dataset.shown_path}:{dataset.source_line}: the dataset has no rows. Add one, with an input."
        )
    columns = tuple(dict.fromkeys(chain.from_iterable(record.fields for record in records)))
    _check_columns(suite, dataset, records, mapping, columns, overridden=override is not None)
    suffix = "" if source.python and not override else dataset.path.suffix.lower()
    reader = RowReader(suite, mapping, suffix, dataset.path.parent)
    dataset.rows = reader.read(records, source.take, dataset.where)
    _check_must_pass(suite, dataset.rows)
    dataset.columns = tuple(dict.fromkeys((*columns, *mapping.mapped)))
    dataset.size = len(records) if len(dataset.rows) == source.take else len(dataset.rows)
    return dataset


def _check_must_pass(suite: Suite, rows: list[Row]) -> None:
    """A misspelt tag would guard nothing. One that is simply gone is for the gate to judge."""
    wanted = suite.spec.gate.must_pass
    tags = {tag for row in rows for tag in row.tags} if wanted else set()
    for number, tag in enumerate(wanted):
        if tag not in tags and (near := get_close_matches(tag, tags - set(wanted), n=1, cutoff=0.85)):
            raise EvalkitError(
                f"{suite.where('gate', 'must_pass', number)}: no row has the tag {described(tag)}."
                f" Did you mean {described(near[0])}?"
            )


def _no_such_file(suite: Suite, shown_path: str, overridden: bool) -> str:
    if overridden:
        return f"--dataset: there is no file {shown_path}."
    return f"{suite.where('dataset', 'path')}: there is no file {shown_path}. Paths are relative to the spec."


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
