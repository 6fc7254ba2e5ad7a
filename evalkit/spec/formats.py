"""Any dataset file as records."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from evalkit.errors import EvalkitError, Problems
from evalkit.limits import MAX_DATASET_BYTES
from evalkit.spec.columns import find_column
from evalkit.spec.csv_reader import table_rows
from evalkit.spec.files import read_text
from evalkit.spec.json_reader import Item, items_under, json_document, json_lines
from evalkit.spec.scalars import described, each_scalar, meaning
from evalkit.spec.suite import Record, nearest_line
from evalkit.spec.yaml_reader import read_yaml
from evalkit.text import Numeral

TABLE_SEPARATORS = {".csv": ",", ".tsv": "\t"}
YAML_SUFFIXES = (".yaml", ".yml")
USUAL_COLUMNS = ("input", "messages", "turns", "expected", "id")
_JSON_READERS = {".jsonl": json_lines, ".ndjson": json_lines, ".json": json_document}


def read_records(path: Path, shown_path: str, wanted: Collection[str] = USUAL_COLUMNS) -> list[Record]:
    """`wanted` names columns by which a table's header is found."""
    suffix = path.suffix.lower()
    if suffix not in (*_JSON_READERS, *TABLE_SEPARATORS, *YAML_SUFFIXES):
        raise EvalkitError(
            f"{shown_path}: a dataset is a .jsonl, .json, .csv, .tsv or .yaml file. "
            "Export it as one, or read it in a function: dataset: {python: file.py:function}."
        )
    text = read_text(path, shown_path, MAX_DATASET_BYTES)
    if suffix in TABLE_SEPARATORS:
        return _records(table_rows(text, TABLE_SEPARATORS[suffix], wanted), shown_path)
    if suffix in YAML_SUFFIXES:
        records = yaml_records(_yaml_items(text, shown_path), shown_path)
        key = _key_of_rows(records, wanted)
        return records if key is None else yaml_records(_yaml_items(text, shown_path, key), shown_path)
    records = _records(_JSON_READERS[suffix](text), shown_path)
    key = _key_of_rows(records, wanted)
    return records if key is None else _records(items_under(text, key, records[0].fields[key]), shown_path)


def _key_of_rows(records: list[Record], wanted: Collection[str]) -> str | None:
    """For a file such as `{"version": 1, "cases": [...]}`."""
    if len(records) != 1:
        return None
    fields = records[0].fields
    if any(find_column(name.partition(".")[0], tuple(fields)) for name in wanted if name != "id"):
        return None
    keys = [
        key
        for key, value in fields.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    ]
    return keys[0] if len(keys) == 1 else None


def yaml_records(items: Iterable[Item], shown_path: str) -> list[Record]:
    """In their fields, a number that would be spelt otherwise (`1.10`) is the text that was typed."""
    records = _records(items, shown_path)
    for record in records:
        fields = each_scalar(
            record.fields, lambda item: item.text if isinstance(item, Numeral) else meaning(item)
        )
        if fields != record.fields:
            record.fields, record.typed = fields, record.fields
    return records


def _yaml_items(text: str, shown_path: str, *keys: str) -> Iterator[Item]:
    for document in read_yaml(text, shown_path, line_depth=len(keys) + 1):
        if document.problems:
            raise Problems(document.problems)
        rows = document.value.get(*keys) if keys and isinstance(document.value, dict) else document.value
        if isinstance(rows, list):
            yield from ((nearest_line(document.lines, (*keys, index)), row) for index, row in enumerate(rows))
        else:
            yield document.lines[()], rows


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
