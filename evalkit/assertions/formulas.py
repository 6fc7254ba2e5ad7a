"""Users' Jinja expressions, which may name the row's fields beside what the assertion gives them."""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

from evalkit.errors import suggest
from evalkit.spec.columns import find_column
from evalkit.spec.suite import Row, Suite
from evalkit.spec.templates import Expression
from evalkit.text import preview

_ALWAYS_THERE = ("row", "variant", "input")


@lru_cache(maxsize=4096)
def formula(source: str) -> Expression:
    """Raises ValueError."""
    if source.lstrip().startswith("{{"):
        raise ValueError(f"Write the expression without the braces: {preview(source.strip('{} '))}")
    return Expression(source)


def require_names(expression: Expression, given: Collection[str], row: Row) -> None:
    """A misspelt name is reported before any call is paid for."""
    for name in expression.names:
        if (
            name in given
            or name in row.fields
            or name in _ALWAYS_THERE
            or find_column(name, tuple(row.fields))
        ):
            continue
        if not any(guard in expression.source for guard in ("defined", "default")):
            raise ValueError(
                f"'{name}' is neither a field of the row nor one of: {', '.join(given)}."
                f"{suggest(name, [*given, *row.fields])}"
            )


def fields_used(expression: Expression, given: Collection[str], row: Row, suite: Suite) -> dict[str, Any]:
    """The row's part in the expression's result."""
    if "row" in expression.names:
        return gradable_fields(row, suite)
    columns = tuple(row.fields)
    named = (find_column(name, columns) for name in sorted(expression.names) if name not in given)
    return {column: row.fields[column] for column in named if column}


def gradable_fields(row: Row, suite: Suite) -> dict[str, Any]:
    """All but a recorded response: a new answer is no new check."""
    return {name: value for name, value in row.fields.items() if name != suite.spec.agent.recorded}
