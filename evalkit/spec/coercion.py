"""Values as they were typed, made into the types that a class declares.

What does not fit is left as it is, for validation to report.
"""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec import inspect as kinds

from evalkit.spec.json_reader import json_in_cell
from evalkit.spec.scalars import LIST_SEPARATOR, WORDS, Word, as_typed, described, read_number, settled

Coercer = Callable[[Any], Any]

_SWITCHES = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_QUOTED_LIST = re.compile(r"""\s*\[\s*['"‘“].*\]\s*""", re.DOTALL)
_LISTS = (kinds.ListType, kinds.VarTupleType, kinds.TupleType)
_MAPPINGS = (kinds.DictType, kinds.StructType)


@cache
def field_coercers(struct: type[Struct], from_row: bool) -> dict[str, Coercer]:
    """By each field's name in a spec. Text `from_row` may also spell a list or a mapping, or a null."""
    info = kinds.type_info(struct)
    assert isinstance(info, kinds.StructType)
    return {field.encode_name: _Slot(field.type, from_row, whole_field=True).coerce for field in info.fields}


def coerced(fields: dict[str, Any], struct: type[Struct], from_row: bool = False) -> dict[str, Any]:
    coercers = field_coercers(struct, from_row)
    return {name: coercers.get(name, settled)(value) for name, value in fields.items()}


def _members(kind: kinds.Type) -> Iterator[kinds.Type]:
    if isinstance(kind, kinds.Metadata):
        yield from _members(kind.type)
    elif isinstance(kind, kinds.UnionType):
        for member in kind.types:
            yield from _members(member)
    else:
        yield kind


class _Slot:
    def __init__(self, kind: kinds.Type, from_row: bool, whole_field: bool = False) -> None:
        members = list(_members(kind))

        def member(*classes: type) -> Any:
            return next((member for member in members if isinstance(member, classes)), None)

        self._from_row = from_row
        self._whole_field = whole_field
        self._anything = bool(member(kinds.AnyType))
        self._text = bool(member(kinds.StrType))
        self._truth = bool(member(kinds.BoolType))
        self._null = bool(member(kinds.NoneType))
        self._integer = bool(member(kinds.IntType))
        self._number = self._integer or bool(member(kinds.FloatType))
        self._list, self._mapping = member(*_LISTS), member(*_MAPPINGS)
        if isinstance(self._list, kinds.TupleType):
            self._items = [_Slot(item, from_row) for item in self._list.item_types]
        elif self._list:
            self._items = [_Slot(self._list.item_type, from_row)]
        if isinstance(self._mapping, kinds.DictType):
            self._values = _Slot(self._mapping.value_type, from_row)

    def coerce(self, value: Any) -> Any:
        if self._anything:
            # `equals: True` is about the text True. Only inside a structure is it the truth value.
            return str(value) if self._whole_field and isinstance(value, str) else settled(value)
        if isinstance(value, str):
            return self._from_text(value)
        if isinstance(value, list) and self._list:
            last = len(self._items) - 1
            return [self._items[min(index, last)].coerce(item) for index, item in enumerate(value)]
        if isinstance(value, dict) and isinstance(self._mapping, kinds.StructType):
            return coerced(value, self._mapping.cls, self._from_row)
        if isinstance(value, dict) and self._mapping:
            return {key: self._values.coerce(item) for key, item in value.items()}
        if not isinstance(value, int | float):
            return settled(value)
        if self._truth if isinstance(value, bool) else self._number:
            return self._as_number(value)
        return as_typed(value) if self._text else self._listed(value)

    def _as_number(self, value: float) -> float | str:
        if not isinstance(value, float):
            return value
        if not math.isfinite(value):
            return str(value)
        return int(value) if self._integer and value.is_integer() else float(value)

    def _from_text(self, text: str) -> Any:
        if isinstance(text, Word):
            meaning = WORDS[text]
            if (self._null and not self._text) if meaning is None else self._truth:
                return meaning
            text = str(text)
        if self._from_row and (self._list or self._mapping) and (spelt := self._spelt(text)) is not text:
            return self.coerce(spelt)
        if self._text:
            return text
        if self._number and (number := read_number(text.strip())) is not None:
            return self._as_number(number)
        if self._truth and (switch := _SWITCHES.get(text.strip().lower())) is not None:
            return switch
        if self._from_row and self._null and not text.strip():
            return None
        return self._listed(text)

    def _spelt(self, text: str) -> Any:
        """Where plain text would do as well, `[1]` is a citation and not a list."""
        if not self._text or (self._list and _QUOTED_LIST.fullmatch(text)):
            return json_in_cell(text)
        with suppress(ValueError):
            spelt = json_in_cell(text)
            if isinstance(spelt, dict):
                return spelt if self._mapping else text
            if self._list and isinstance(spelt, list) and all(isinstance(item, str | dict) for item in spelt):
                return spelt
        return text

    def _listed(self, value: Any) -> Any:
        """A row's single answer, where a list of texts is wanted."""
        if not (self._from_row and self._list and self._items[0]._text) or value == "":
            return value
        if LIST_SEPARATOR.search(as_typed(value)):
            raise ValueError(f'{described(value)} could be one text or several. Write it as JSON: ["a", "b"]')
        return [as_typed(value)]
