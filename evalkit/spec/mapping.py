"""Which of a dataset's columns hold the contract's fields."""

from contextlib import suppress
from difflib import get_close_matches
from typing import Any

from evalkit.dotpath import lookup
from evalkit.errors import suggest
from evalkit.spec.columns import find_column, folded, listed
from evalkit.spec.json_reader import json_in_cell
from evalkit.spec.rows import CONTRACT, is_blank
from evalkit.spec.scalars import described
from evalkit.spec.sections import DatasetSpec


class ColumnMapping:
    def __init__(self, source: DatasetSpec) -> None:
        named = {"input": source.input, "expected": source.expected, "id": source.id}
        self.mapped = {name: column for name, column in named.items() if column}
        self._plans: dict[tuple[str, ...], list[tuple[str, str | None]]] = {}

    def apply(self, fields: dict[str, Any]) -> dict[str, Any]:
        """The fields with the contract's names added. Raises ValueError."""
        columns = tuple(fields)
        if (plan := self._plans.get(columns)) is None:
            plan = self._plans[columns] = self._plan(fields)
        if not plan:
            return fields
        named = dict(fields)
        for name, column in plan:
            if column is not None:
                named[name] = fields[column]
                continue
            named.pop(name, None)
            with suppress(KeyError):
                named[name] = value_at(fields, self.mapped[name])
        return named

    def _plan(self, fields: dict[str, Any]) -> list[tuple[str, str | None]]:
        """The contract's names that these columns hold under another, or that must be looked up by path."""
        columns = tuple(fields)
        for column in columns:
            if _misspells_assertions(column, fields[column]):
                raise ValueError(f"{described(column)} would be ignored. Did you mean 'assertions'?")
        found = ((name, find_column(self.mapped.get(name, name), columns)) for name in CONTRACT)
        return [
            (name, column) for name, column in found if column != name and (column or name in self.mapped)
        ]


def value_at(fields: dict[str, Any], column: str) -> Any:
    """A column, or a dot path into one. Raises KeyError."""
    found = find_column(column, tuple(fields))
    return fields[found] if found is not None else lookup(fields, column)


def has_column(fields: dict[str, Any], column: str) -> bool:
    try:
        value_at(fields, column)
    except KeyError:
        return False
    return True


def no_such_column(column: str, columns: tuple[str, ...]) -> str:
    return f"no column {described(column)}.{suggest(column, columns)} Columns found: {listed(columns)}."


def _misspells_assertions(column: str, value: Any) -> bool:
    name = folded(column)
    if name == "assertions" or not get_close_matches(name, ["assertions"], cutoff=0.8):
        return False
    with suppress(ValueError):
        value = json_in_cell(value)
    return is_blank(value) or isinstance(value, dict | list)
