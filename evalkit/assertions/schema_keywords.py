"""Stands in for those of jsonschema's keywords that have no time limit, are quadratic or round badly."""

from collections.abc import Callable, Hashable, Iterator
from datetime import datetime, time
from fractions import Fraction
from functools import cache, partial
from math import inf
from typing import Any

import msgspec
from jsonschema import FormatChecker, ValidationError
from jsonschema.validators import extend

from evalkit.assertions.kinds import listed
from evalkit.assertions.patterns import pattern
from evalkit.errors import Undecided

MAX_UNEVALUATED = 2000

Errors = Iterator[ValidationError]


def _is_rfc_3339(kind: type, value: object) -> bool:
    return not isinstance(value, str) or msgspec.convert(value, kind) is not None


# A fixed list, so that a verdict does not depend on which optional packages are installed.
FORMATS = FormatChecker(["date", "email", "ipv4", "ipv6", "uuid"])
FORMATS.checks("date-time", msgspec.ValidationError)(partial(_is_rfc_3339, datetime))
FORMATS.checks("time", msgspec.ValidationError)(partial(_is_rfc_3339, time))


def _pattern(validator: Any, source: str, instance: Any, schema: Any) -> Errors:
    if isinstance(instance, str) and not pattern(source).occurs_in(instance):
        yield ValidationError(f"{instance!r} does not match {pattern(source)}")


def _pattern_properties(validator: Any, schemas: dict[str, Any], instance: Any, schema: Any) -> Errors:
    if isinstance(instance, dict):
        for source, subschema in schemas.items():
            for key in filter(pattern(source).occurs_in, instance):
                yield from validator.descend(instance[key], subschema, path=key, schema_path=source)


def _additional_properties(validator: Any, allowed: Any, instance: Any, schema: Any) -> Errors:
    if not isinstance(instance, dict):
        return
    named = schema.get("properties", ())
    others = [key for key in instance if key not in named]
    for source in schema.get("patternProperties", ()):
        others = [key for key in others if not pattern(source).occurs_in(key)]
    if allowed is not False:
        for key in others:
            yield from validator.descend(instance[key], allowed, path=key)
    elif others:
        yield ValidationError(f"additional properties are not allowed: {listed(others)}")


def _hashable(value: Any) -> Hashable:
    if isinstance(value, dict):
        return frozenset((key, _hashable(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return (bool, value) if isinstance(value, bool) else value


def _unique_items(validator: Any, unique: bool, instance: Any, schema: Any) -> Errors:
    if unique and isinstance(instance, list) and len(set(map(_hashable, instance))) < len(instance):
        yield ValidationError(f"{instance!r} repeats an item")


def _multiple_of(validator: Any, step: float, instance: Any, schema: Any) -> Errors:
    # In floats, 19.99 is no multiple of 0.01.
    if validator.is_type(instance, "number") and (
        abs(instance) == inf or Fraction(str(instance)) % Fraction(str(step))
    ):
        yield ValidationError(f"{instance!r} is not a multiple of {step}")


def _limited(name: str, kind: type[Any], keyword: Callable[..., Errors]) -> Callable[..., Errors]:
    def check(validator: Any, value: Any, instance: Any, schema: Any) -> Errors:
        if isinstance(instance, kind) and len(instance) > MAX_UNEVALUATED:
            raise Undecided(
                f"{name} is limited to {MAX_UNEVALUATED:,} entries, and the output has {len(instance):,}. "
                "Use items or additionalProperties instead."
            )
        return keyword(validator, value, instance, schema)

    return check


@cache
def bounded(draft: Any) -> Any:
    """A draft's validator class, with these keywords."""
    keywords: dict[str, Callable[..., Errors]] = {
        "pattern": _pattern,
        "patternProperties": _pattern_properties,
        "additionalProperties": _additional_properties,
        "uniqueItems": _unique_items,
        "multipleOf": _multiple_of,
    }
    for name, kind in (("unevaluatedItems", list), ("unevaluatedProperties", dict)):
        if name in draft.VALIDATORS:
            keywords[name] = _limited(name, kind, draft.VALIDATORS[name])
    return extend(draft, keywords)  # type: ignore[no-untyped-call]
