"""JSON with numbers as typed, repeated keys refused, and the line of each row."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from evalkit.limits import MAX_NESTING
from evalkit.spec.scalars import described, may_hold_surrogates, well_formed
from evalkit.text import Numeral

_SPACE = re.compile(r"\s*")
_LINE = re.compile(r"^.*$", re.MULTILINE)
# An array, or an object that is laid out over several lines.
_DOCUMENT_START = re.compile(r"\s*(\[\s*[{\]]|\{[ \t]*\n)")
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"

# A value, or the ValueError that says why there is none, with its line.
Item = tuple[int, Any]


def _decimal(text: str) -> float:
    number = float(text)
    if math.isinf(number):
        raise ValueError(f"the number {described(text)} is too large; put it in quotes")
    return number if repr(number) == text else Numeral(text)


def _constant(text: str) -> str | None:
    return None if text == "NaN" else text  # NaN is how Python's data tools write a missing value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {described(key)} is repeated; keep one")
    return mapping


_DECODER = json.JSONDecoder(
    parse_float=_decimal, parse_constant=_constant, object_pairs_hook=_object, strict=False
)


def check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [
            inner for item in containers for inner in (item.values() if isinstance(item, dict) else item)
        ]
    raise ValueError(TOO_DEEP)


def _value_at(text: str, start: int) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
    source = text[start:end]
    if end - start > 2 * MAX_NESTING and source.count("[") + source.count("{") > MAX_NESTING:
        check_nesting(value)
    return (well_formed(value) if may_hold_surrogates(source) else value), end


def read_json(text: str) -> Any:
    """One value. Raises ValueError."""
    value, end = _value_at(text, len(text) - len(text.lstrip()))
    if text[end:].strip():
        raise json.JSONDecodeError("Unexpected text after the value", text, end)
    return value


def json_in_cell(value: Any) -> Any:
    """The list or object that a text spells; any other value as it is. Raises ValueError for broken JSON."""
    if not (isinstance(value, str) and value.lstrip().startswith(("[", "{"))):
        return value
    try:
        return read_json(value)
    except json.JSONDecodeError as error:
        raise ValueError(f"{described(value)} is {_explained(error)}") from None


def _explained(error: ValueError) -> ValueError:
    if not isinstance(error, json.JSONDecodeError):
        return error
    cause = error.msg.removesuffix(" at")
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].partition("\n")[0]
    if "trailing comma" in cause or (before.endswith(",") and after.startswith(("}", "]"))):
        remedy = "Remove the comma before the bracket"
    elif after.startswith(("#", "//", "/*", "```")):
        remedy = "JSON has no comments or code fences"
    elif after.startswith(("'", "“", "”")):
        remedy = 'JSON takes only straight double quotes (")'
    else:
        remedy = f"Look at {described(after)}" if after else "Something is missing at the end of the line"
    return ValueError(f"not valid JSON: {cause[0].lower()}{cause[1:]} at column {error.colno}. {remedy}")


def json_lines(text: str) -> Iterator[Item]:
    if _DOCUMENT_START.match(text):
        yield from json_document(text)
        return
    for number, line in enumerate(_LINE.finditer(text), 1):
        if source := line[0].rstrip():
            try:
                yield number, read_json(source)
            except ValueError as error:
                yield number, _explained(error)


def json_document(text: str) -> Iterator[Item]:
    """The items of an array, or values that follow one another."""
    line, counted_to = 1, 0
    position = _after_space(text, 0)
    in_array = text.startswith("[", position)
    position = _after_space(text, position + in_array)
    try:
        while not (text.startswith("]", position) if in_array else position == len(text)):
            line, counted_to = line + text.count("\n", counted_to, position), position
            value, end = _value_at(text, position)
            yield line, value
            position = _after_space(text, end)
            if text.startswith(",", position):
                position = _after_space(text, position + 1)
            elif in_array and not text.startswith("]", position):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, end)
        if in_array and (position := _after_space(text, position + 1)) < len(text):
            raise json.JSONDecodeError("Unexpected text after the array", text, position)
    except ValueError as error:
        yield getattr(error, "lineno", line), _explained(error)


def items_under(text: str, key: str, items: list[Any]) -> Iterator[Item]:
    """The items, already read, of the array under a key of the outermost object, each with its line."""
    opening = re.search(rf'"{re.escape(key)}"\s*:\s*(?=\[)', text)
    start = opening.end() if opening else 0
    lines_above = text.count("\n", 0, start)
    lines = (lines_above + line for line, _ in json_document(text[start:]))
    return zip(chain(lines, repeat(lines_above + 1)), items, strict=False)


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position
