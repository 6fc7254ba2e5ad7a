"""Reading JSON, and comparing values as JSON means them."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from evalkit.assertions.kinds import listed, quoted
from evalkit.assertions.wording import canonical
from evalkit.errors import Undecided
from evalkit.limits import MAX_NESTING
from evalkit.text import Numeral, counted, preview


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode


def too_deep(what: str) -> Undecided:
    return Undecided(f"The {what} is nested more than {MAX_NESTING} levels deep, which is the limit.")


def parse_json(text: str) -> Any:
    """Raises ValueError for what is not JSON, and Undecided past the limit of nesting."""
    try:
        value = _decode(text)
    except RecursionError:
        raise too_deep("JSON") from None
    if len(text) > 2 * MAX_NESTING and text.count("[") + text.count("{") > MAX_NESTING:
        _check_depth(value)
    return value


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        level = [
            item
            for parent in level
            for item in (parent.values() if type(parent) is dict else parent)
            if type(item) is dict or type(item) is list
        ]
        if not level:
            return
    raise too_deep("JSON")


class Comparison(NamedTuple):
    subset: bool = False  # a found object may have further keys
    cells: bool = False  # expected text may spell any JSON value, as a CSV's cell must
    form: Callable[[str], str] = canonical

    def same(self, expected: Any, found: Any) -> bool:
        if isinstance(expected, str):
            if isinstance(found, str):
                return expected == found or self.form(expected) == self.form(found)
            return self.cells and self.spells(expected, found)
        if isinstance(expected, dict):
            if not isinstance(found, dict) or not (self.subset or len(expected) == len(found)):
                return False
            return all(key in found and self.same(item, found[key]) for key, item in expected.items())
        if isinstance(expected, list):
            return (
                isinstance(found, list)
                and len(expected) == len(found)
                and all(map(self.same, expected, found))
            )
        if isinstance(expected, Numeral) and isinstance(found, str):
            return expected.text == found
        return isinstance(expected, bool) == isinstance(found, bool) and bool(expected == found)

    def spells(self, text: str, found: Any) -> bool:
        """Whether `text` is the JSON of a value that is not text."""
        if isinstance(found, bool):
            text = text.lower()  # spreadsheets save TRUE
        try:
            return self._replace(cells=False).same(parse_json(text), found)
        except ValueError:
            return False

    def difference(self, expected: Any, found: Any, path: str) -> str:
        """The first place where two values that are not the same differ."""
        if isinstance(expected, dict) and isinstance(found, dict):
            for key, item in expected.items():
                if key not in found:
                    return f"{path}.{preview(key, 80)} is missing"
                if not self.same(item, found[key]):
                    return self.difference(item, found[key], f"{path}.{preview(key, 80)}")
            return f"{path} also has {listed([key for key in found if key not in expected])}"
        if isinstance(expected, list) and isinstance(found, list):
            if len(expected) != len(found):
                return f"{path} has {counted(len(found), 'item')}, not {len(expected):,}"
            index = list(map(self.same, expected, found)).index(False)
            return self.difference(expected[index], found[index], f"{path}.{index}")
        return f"{path} is {quoted(found, 80)}, not {quoted(expected, 80)}"
