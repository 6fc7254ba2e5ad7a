"""`when`: which rows an assertion applies to. A check must never drop out by a slip of the keyboard."""

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from evalkit.spec.cells import TRUTH
from evalkit.spec.columns import find_column, folded
from evalkit.spec.expressions import Expression, has_path
from evalkit.spec.mapping import no_such_column
from evalkit.spec.rows import CONTRACT, is_blank
from evalkit.spec.scalars import described
from evalkit.spec.suite import Row
from evalkit.spec.templates import scope

if TYPE_CHECKING:
    from evalkit.spec.datasets import Dataset

_BRACED = re.compile(r"\s*\{\{((?:(?!\{\{).)*)\}\}\s*", re.DOTALL)
_ALWAYS_THERE = {"row", "variant", "input"}


def parse_condition(source: str) -> Expression:
    braced = _BRACED.fullmatch(source)
    return Expression(braced[1] if braced else source, lenient=True)


class Condition:
    """`compared` are the fields that the assertion uses: there, `False` is an answer, not a switch."""

    def __init__(self, expression: Expression, compared: Collection[str], rows: list[Row]) -> None:
        self._expression = expression
        self._names = sorted(expression.names)
        self._known: dict[str, bool] = {}
        self._switches = expression.fields - {"row", "expected", *compared}
        self._is_switch: bool | None = None
        self._rows = rows
        self.ever_held = False

    def holds(self, variables: Mapping[str, Any], typed: Mapping[str, Any], row: Row) -> bool:
        """`typed` is the scope that placeholders see."""
        if self._expression.is_bare:
            value = self._expression.evaluate(variables if self._switches else typed)
            held = not (value is False or is_blank(value) or (row.cells and self._switched_off(value)))
        else:
            held = self._is_true(variables, self._switches if row.cells else ())
        self.ever_held |= held
        return held

    def _switched_off(self, cell: Any) -> bool:
        """In a table, `false` can only be text. It is the truth value where the column has nothing else."""
        if not (self._switches and isinstance(cell, str) and cell.strip().lower() == "false"):
            return False
        if self._is_switch is None:
            cells = (self._expression.evaluate(scope(row, None)) for row in self._rows)
            self._is_switch = all(is_blank(cell) or str(cell).strip().lower() in TRUTH for cell in cells)
        return self._is_switch

    def _is_true(self, variables: Mapping[str, Any], switches: Collection[str]) -> bool:
        # Most conditions look at a category or a tag, of which there are few.
        values = [variables.get(name) for name in self._names]
        if None in values or "row" in self._names:
            return bool(self._expression.evaluate(variables, switches))
        if (held := self._known.get(key := repr(values))) is None:
            held = self._known[key] = bool(self._expression.evaluate(variables, switches))
        return held


def unknown_fields(condition: Expression, dataset: "Dataset") -> Iterator[str]:
    """Why a condition that held for no row can never hold."""
    columns = dataset.columns
    for name in sorted(condition.fields - _ALWAYS_THERE):
        # Rows with nothing but the contract's fields have no column that could have been meant instead.
        optional = name in CONTRACT and all(folded(column) in CONTRACT for column in columns)
        if not optional and find_column(name, columns) is None:
            remedy = f"Name it with dataset: {{{name}: COLUMN}}" if name == "expected" else "Correct the name"
            yield (
                f"this check would never run: {dataset.shown_path} has {no_such_column(name, columns)} "
                f"{remedy}, or remove the check."
            )
            return
    if len(dataset.rows) < dataset.size:
        return  # the rows that were left out may have it
    for path in sorted(condition.paths):
        if path[1:] and not any(has_path(scope(row, None), path) for row in dataset.rows):
            name = described(".".join(path))
            yield f"this check would never run: no row has {name}. Correct the name, or remove the check."
            return


def misspelt_fields(names: set[str], in_use: set[str], dataset: "Dataset") -> Iterator[str]:
    """Rows that seem to have one of `names` under another spelling, which no row has beside it."""
    meant = {*map(folded, in_use), *CONTRACT}
    others = {folded(column): column for column in dataset.columns if folded(column) not in meant}
    for name in sorted(names - _ALWAYS_THERE):
        for close in get_close_matches(folded(name), others, cutoff=0.85):
            if re.sub(r"[\d_]", "", close) == folded(name).replace("_", "") and re.search(r"\d", close):
                continue
            column = others[close]
            rows = [row for row in dataset.rows if column in row.fields]
            if not any(find_column(name, tuple(row.fields)) for row in rows):
                for row in rows:
                    problem = f"{described(column)} would leave this row unchecked. Did you mean {name!r}?"
                    yield f"{dataset.where(row)}: {problem}"
