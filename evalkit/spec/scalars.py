"""Scalars that remember how they were typed, until it is known whether text is wanted."""

import math
import re
from collections.abc import Callable
from typing import Any

from evalkit.text import as_text, preview

LIST_SEPARATOR = re.compile(r"[,;|\n]")  # between the items of a list that is written as text
# Past 18 digits a whole number is an identifier, which no reader downstream would keep exact.
_WHOLE = re.compile(r"[-+]?[0-9]{1,18}")
_DECIMAL = re.compile(r"[-+]?(?:[0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))(?:[eE][-+]?[0-9]+)?")
_SURROGATE = re.compile("[\ud800-\udfff]")
WORDS = {"True": True, "TRUE": True, "False": False, "FALSE": False, "Null": None, "NULL": None}


class Word(str):
    """An unquoted `True`, `FALSE` or `NULL` in YAML."""

    __slots__ = ()


def read_number(text: str) -> int | float | None:
    """The finite number that the text spells, in base ten."""
    if _WHOLE.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and math.isfinite(number := float(text)):
        return number
    return None


def as_typed(value: Any) -> Any:
    """A scalar as the characters that were typed. Null, lists and mappings stay as they are."""
    return str(as_text(value)) if isinstance(value, str | int | float) else value


def each_scalar(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {key: each_scalar(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [each_scalar(item, change) for item in value]
    return change(value)


def meaning(scalar: Any) -> Any:
    return WORDS[scalar] if isinstance(scalar, Word) else scalar


def settled(value: Any) -> Any:
    """The value with each Word taken for what it means."""
    return each_scalar(value, meaning)


def well_formed(value: Any) -> Any:
    """The value with surrogate pairs joined, and lone surrogates, which UTF-8 cannot hold, as U+FFFD."""
    if isinstance(value, dict):
        return {well_formed(key): well_formed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [well_formed(item) for item in value]
    if isinstance(value, str) and _SURROGATE.search(value):
        return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return value


def may_hold_surrogates(source: str) -> bool:
    """Whether JSON or YAML text has an escape that could be one."""
    return "\\ud" in source or "\\uD" in source


def described(value: Any) -> str:
    """A value as a message names it."""
    if isinstance(value, dict | list):
        return f"{'a' if value else 'an empty'} {'mapping' if isinstance(value, dict) else 'list'}"
    if value is None:
        return "empty"
    return repr(preview(value, 60)) if isinstance(value, str) else preview(value, 60)


def sentence(problem: object) -> str:
    text = str(problem)
    return text if text.endswith((".", "?")) else text + "."
