"""Any dataset file as records."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from evalkit.errors import EvalkitError, Problems
from evalkit.limits import MAX_DATASET_BYTES
from evalkit.spec.csv_reader import table_rows
from evalkit.spec.files import read_text
from evalkit.spec.json_reader import Item, json_document, json_lines
from evalkit.spec.scalars import as_typed, described, settled
from evalkit.spec.suite import Record
from evalkit.spec.yaml_reader import read_yaml

TABLE_SEPARATORS = {".csv": ",", ".tsv": "\t"}
YAML_SUFFIXES = (".yaml", ".yml")
_JSON_READERS = {".jsonl": json_lines, ".ndjson": json_lines, ".json": json_document}


def read_records(
    path: Path, shown_path: str, wanted: Collection[str] = ("input", "messages", "expected", "id")
) -> list[Record]:
    """`wanted` names columns by which a table's header is found."""
    suffix = path.suffix.lower()
    if suffix not in (*_JSON_READERS, *TABLE_SEPARATORS, *YAML_SUFFIXES):
        raise EvalkitError(
            f"{shown_path}: a dataset is a .jsonl, .json, .csv, .tsv or .yaml file. "
            "Export it as one, or read it in a function: dataset: {python: file.py:function}."
        )
    text = read_text(path, shown_path, MAX_DATASET_BYTES)
    if suffix in YAML_SUFFIXES:
        return yaml_records(_yaml_items(text, shown_path), shown_path)
    if suffix in TABLE_SEPARATORS:
        return _records(table_rows(text, TABLE_SEPARATORS[suffix], wanted), shown_path)
    return _records(_JSON_READERS[suffix](text), shown_path)


def yaml_records(items: Iterable[Item], shown_path: str) -> list[Record]:
    """Their fields hold what YAML has as the characters typed, wherever a number would be spelt otherwise."""
    records = _records(items, shown_path)
    for record in records:
        typed = record.fields
        record.fields = {
            name: as_typed(value) if isinstance(value, str) else settled(value, numerals_as_text=True)
            for name, value in typed.items()
        }
        if record.fields != typed:
            record.typed = typed
    return records


def _yaml_items(text: str, shown_path: str) -> Iterator[Item]:
    for document in read_yaml(text, shown_path, line_depth=1):
        if document.problems:
            raise Problems(document.problems)
        if isinstance(document.value, list):
            yield from ((document.lines[index,], row) for index, row in enumerate(document.value))
        else:
            yield document.lines[()], document.value


def _records(items: Iterable[Item], shown_path: str) -> list[Record]:
    records, problems = [], []
    for line, value in items:
        if isinstance(value, dict):
            if value:
                records.append(Record(line, value))
        elif isinstance(value, ValueError):
            problems.append(f"{shown_path}:{line}: {value}.")
        elif value is not None:
            problems.append(f"{shown_path}:{line}: {not_a_row(value)}")
    if problems:
        raise Problems(problems)
    return records


def not_a_row(value: object) -> str:
    return f'a row is a mapping such as {{"input": "…"}}, but this is {described(value)}.'
