"""Python values as JSON values."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Mapping, Sequence, Set
from enum import Enum
from typing import Any

# The worker cannot import evalkit.limits; a test keeps this equal to the limit there.
MAX_NESTING = 100
MAX_VALUES = 1_000_000

TOO_DEEP = f"The agent's answer is nested more than {MAX_NESTING} levels deep. Return something flatter."
_STANDARD_TEXT_TYPES = ("decimal", "uuid", "fractions", "ipaddress")


def field(value: Any, *path: str) -> Any:
    """A key of a mapping or an attribute of an object, and so on down the path. None where there is none."""
    for name in path:
        value = first(value, name)
    return value


def first(value: Any, *names: str) -> Any:
    """The first of these fields that is not None."""
    if value is None:
        return None
    is_mapping = type(value) is dict or isinstance(value, Mapping)
    for name in names:
        found = value.get(name) if is_mapping else getattr(value, name, None)
        if found is not None:
            return found
    return None


def word(value: Any, name: str) -> str:
    """A field that tells one shape from another. In users' own data it may hold anything."""
    found = value.get(name) if type(value) is dict else first(value, name)
    return found if isinstance(found, str) else ""


def is_list(value: object) -> bool:
    return isinstance(value, (list, tuple))


def listed(value: Any, name: str) -> Sequence[Any]:
    """A field that must be a list where it is present."""
    items: Sequence[Any] | None = first(value, name)
    if items is not None and not is_list(items):
        raise TypeError(f"The agent's `{name}` is of type {type(items).__name__}. Return a list.")
    return items or ()


def known(**fields: Any) -> dict[str, Any]:
    """What was not reported is left out."""
    return {name: value for name, value in fields.items() if value is not None}


def fields_of(value: Any) -> Mapping[Any, Any] | None:
    """The fields of a mapping, a dataclass, a named tuple or a pydantic model, one level deep."""
    if isinstance(value, (dict, Mapping)):
        return value
    kind = type(value)
    if hasattr(kind, "model_dump"):
        return dict(value)
    if hasattr(kind, "__dataclass_fields__"):
        import dataclasses

        return {each.name: getattr(value, each.name) for each in dataclasses.fields(value)}
    names = getattr(kind, "_fields", None) or getattr(kind, "__struct_fields__", None)
    return {name: getattr(value, name) for name in names} if names else None


def plain(value: Any, name: str = "output") -> Any:
    """A copy made of JSON's own types. Errors give the place, starting from `name`."""
    return value if value is None or type(value) is str else _Copier(name).copy(value)


def plain_or_text(value: Any) -> Any:
    """For evidence such as a tool's result, which is no reason to fail the sample."""
    try:
        return plain(value)
    except (TypeError, ValueError):
        return str(value)


class _Copier:
    def __init__(self, name: str) -> None:
        self._path: list[Any] = [name]
        self._open: list[int] = []
        self._room = MAX_VALUES

    def copy(self, value: Any) -> Any:
        kind = type(value)
        if kind is str or kind is int or kind is bool or value is None:
            return value
        if kind is dict:
            return self._copy_mapping(value, value)
        if kind is list:
            return self._copy_items(value, value)
        if isinstance(value, float):
            if not math.isfinite(value):
                raise ValueError(
                    f"{self._place} is {value}, which JSON lacks. Return a number, text or null."
                )
            return float(value)
        return self._convert(value)

    def _convert(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return self.copy(value.value)
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, int):
            return int(value)
        if isinstance(value, (bytes, bytearray, memoryview)):
            raise self._refusal(value, "Decode it, and return text.")
        if hasattr(type(value), "model_dump"):
            return self.copy(_dumped(value))
        fields = fields_of(value)
        if fields is not None:
            return self._copy_mapping(value, fields)
        if isinstance(value, Set):
            # Sorted, or the same set would be another answer in each process.
            items = self._copy_items(value, value)
            return sorted(items, key=lambda item: (0, item) if type(item) is int else (1, json.dumps(item)))
        if isinstance(value, Sequence):
            return self._copy_items(value, value)
        if hasattr(type(value), "tolist"):  # NumPy's arrays and numbers
            return self.copy(value.tolist())
        if hasattr(type(value), "isoformat"):
            return value.isoformat()
        if isinstance(value, os.PathLike) or type(value).__module__ in _STANDARD_TEXT_TYPES:
            return str(value)
        raise self._refusal(value, _remedy(value))

    def _copy_mapping(self, owner: object, fields: Mapping[Any, Any]) -> dict[str, Any]:
        self._enter(owner, len(fields))
        copied = {}
        for key, item in fields.items():
            self._path[-1] = key
            copied[key if type(key) is str else self._key(key)] = self.copy(item)
        self._leave()
        return copied

    def _copy_items(self, owner: object, items: Sequence[Any] | Set[Any]) -> list[Any]:
        self._enter(owner, len(items))
        copied = []
        for index, item in enumerate(items):
            self._path[-1] = index
            copied.append(self.copy(item))
        self._leave()
        return copied

    def _key(self, key: object) -> str:
        copied = self.copy(key)
        return copied if isinstance(copied, str) else json.dumps(copied)

    def _enter(self, owner: object, size: int) -> None:
        if id(owner) in self._open:
            raise ValueError(f"{self._place} contains itself. Return a value without a cycle.")
        if len(self._open) == MAX_NESTING:
            raise ValueError(TOO_DEEP)
        self._room -= size
        if self._room < 0:
            raise ValueError(f"The agent's answer holds more than {MAX_VALUES:,} values. Return less.")
        self._open.append(id(owner))
        self._path.append(None)

    def _leave(self) -> None:
        self._open.pop()
        self._path.pop()

    @property
    def _place(self) -> str:
        return "The agent's " + ".".join(map(str, self._path))

    def _refusal(self, value: object, remedy: str) -> TypeError:
        return TypeError(f"{self._place} is of type {type(value).__name__}, which is not JSON. {remedy}")


def _dumped(model: Any) -> Any:
    """As pydantic would send it: with its serialisers, computed fields and exclusions."""
    try:
        return model.model_dump(mode="json", warnings=False)
    except ValueError:
        return dict(model)  # copying it names the field at fault


def _remedy(value: object) -> str:
    if hasattr(value, "__await__"):
        return "Await it in an `async def`, and return its result."
    if any(hasattr(value, name) for name in ("__next__", "__aiter__", "text_stream")):
        return "Read the stream to its end, and return the whole answer."
    return "Return text, a JSON value, a dataclass, a list of messages, or a mapping with `output`."
