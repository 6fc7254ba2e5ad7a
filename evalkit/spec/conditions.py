"""`when`: which rows an assertion applies to. A check must never drop out by a slip of the keyboard."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

from evalkit.spec.cells import TRUTH
from evalkit.spec.columns import find_column, folded
from evalkit.spec.expressions import Expression, has_path
from evalkit.spec.mapping import no_such_column
from evalkit.spec.rows import CONTRACT, is_blank
from evalkit.spec.scalars import described, each_scalar
from evalkit.spec.suite import Row
from evalkit.spec.templates import scope

if TYPE_CHECKING:
    from evalkit.spec.datasets import Dataset

_BRACED = re.compile(r"\s*\{\{((?:(?!\{\{).)*)\}\}\s*", re.DOTALL)
_LONGEST_LABEL = 100
_ALWAYS_THERE = {"row", "variant", "input"}


def parse_condition(source: str) -> Expression:
    braced = _BRACED.fullmatch(source)
    return Expression(braced[1] if braced else source, lenient=True)


def _label(text: str) -> str:
    return folded(unicodedata.normalize("NFKC", text)).removesuffix(".")


class Condition:
    """`compared` are the fields that the assertion uses: there, `False` is an answer, not a switch."""

    def __init__(self, expression: Expression, compared: Collection[str], rows: list[Row]) -> None:
        self._expression = expression
        self._names = sorted(expression.names)
        self._known: dict[str, bool] = {}
        self._switches = expression.fields - {"row", "expected", *compared}
        self._is_switch: bool | None = None
        self._rows = rows
        self._texts = {_label(text): text for text in sorted(expression.texts) if _label(text)}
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
            return self._evaluate(variables, switches)
        if (held := self._known.get(key := repr(values))) is None:
            held = self._known[key] = self._evaluate(variables, switches)
        return held

    def _evaluate(self, variables: Mapping[str, Any], switches: Collection[str]) -> bool:
        """Raises ValueError where only the typing keeps a row out, as `Refund` from `refund`."""
        if self._expression.evaluate(variables, switches):
            return True
        slips: dict[str, str] = {}

        def respelt(value: Any) -> Any:
            if not isinstance(value, str) or len(value) > _LONGEST_LABEL or value in self._expression.texts:
                return value
            return slips.setdefault(value, meant) if (meant := self._texts.get(_label(value))) else value

        columns = tuple(variables)
        used = filter(None, (find_column(name, columns) for name in self._names if self._texts))
        changed = {column: each_scalar(variables[column], respelt) for column in used}
        if slips and self._expression.evaluate({**variables, **changed}, switches):
            found, meant = next(iter(slips.items()))
            raise ValueError(
                f"the row has {found!r} where `when` has {meant!r}, which would leave it unchecked. "
                "Spell them alike, or name both in `when`"
            )
        return False


def unknown_fields(condition: Expression, dataset: "Dataset") -> Iterator[str]:
    """Why a condition that held for no row can never hold."""
    columns = dataset.columns
    taken = {*CONTRACT, *map(folded, dataset.named_columns)}
    for name in sorted(condition.fields - _ALWAYS_THERE):
        # Where each column already has a role, none could have been meant instead.
        optional = name in CONTRACT and all(folded(column) in taken for column in columns)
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
    yield from _misspelt_texts(condition, dataset.rows)


def _misspelt_texts(condition: Expression, rows: list[Row]) -> Iterator[str]:
    """`'refnd' in tags`. Neither `level-3` beside `level-2` nor `incorrect` beside `correct` is a slip."""
    labels: set[Any] = set()
    for row in rows if condition.texts else ():
        for column in filter(None, [find_column(name, tuple(row.fields)) for name in condition.fields]):
            each_scalar(row.fields[column], labels.add)
    for text in sorted(condition.texts - labels):
        alike = (label for label in labels if isinstance(label, str) and abs(len(label) - len(text)) < 2)
        for close in get_close_matches(text, list(alike), 1, 0.82):
            if re.findall(r"\d", close) == re.findall(r"\d", text):
                yield f"this check would never run: no row has {text!r}. Did you mean {described(close)}?"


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
