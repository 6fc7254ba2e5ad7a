"""A spec against its JSON Schema, with each finding put into plain words."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft7Validator, ValidationError

from evalkit.errors import suggest
from evalkit.spec.scalars import described, sentence
from evalkit.spec.suite import Keys
from evalkit.text import as_text, counted

SCHEMAS = Path(__file__).parents[1] / "schemas"

Finding = tuple[Keys, str]

_TYPES = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping",
}
_BOUNDS = {
    "minimum": "at least",
    "maximum": "at most",
    "exclusiveMinimum": "more than",
    "exclusiveMaximum": "less than",
}
_MISMATCHES = ("type", "enum", "const")


@cache
def _schema() -> dict[str, Any]:
    return dict(json.loads((SCHEMAS / "spec.schema.json").read_bytes()))


def schema_problems(spec: Any) -> Iterator[Finding]:
    for error in Draft7Validator(_schema()).iter_errors(spec):
        yield from _findings(error)


def entry_problem(entry: dict[str, Any]) -> str | None:
    """What is wrong with one assertion, if the schema can tell."""
    found = schema_problems({"assertions": [entry]})
    return next((problem for keys, problem in found if keys[:1] == ("assertions",)), None)


def _findings(error: ValidationError) -> Iterator[Finding]:
    keys: Keys = tuple(error.absolute_path)
    schema: Any = error.schema
    found: Any = error.instance
    if error.validator == "additionalProperties":
        for key in found:
            if key not in schema["properties"]:
                yield (*keys, key), _unknown_key(key, keys, schema)
    elif error.validator == "required":
        for key in schema["required"]:
            if key not in found:
                yield keys, f"{_subject(keys)} needs the key '{key}'."
    elif error.validator == "anyOf" and (closest := _closest_choice(error)):
        for inner in closest:
            yield from _findings(inner)
    else:
        yield keys, sentence(f"{_subject(keys)} {_requirement(error)}")


def _closest_choice(error: ValidationError) -> list[ValidationError]:
    """The errors of the one choice that is of the value's type."""
    errors = error.context or []
    of_other_type = {
        inner.relative_schema_path[0]
        for inner in errors
        if not inner.relative_path
        and (inner.validator in _MISMATCHES or (inner.validator == "anyOf" and not _closest_choice(inner)))
    }
    return [inner for inner in errors if inner.relative_schema_path[0] not in of_other_type]


def _subject(keys: Keys) -> str:
    if len(keys) > 2 and keys[0] == "assertions":
        keys = keys[2:]
    steps = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
    return steps.removeprefix(".") or "the spec"


def _unknown_key(key: str, keys: Keys, schema: dict[str, Any]) -> str:
    known = list(schema["properties"])
    place = (
        f" in {known[0] if keys[0] == 'assertions' and len(keys) == 2 else _subject(keys)}" if keys else ""
    )
    hint = _belongs_elsewhere(key, keys) or suggest(key, known) or f" Known keys: {', '.join(known)}."
    return f"unknown key {described(key)}{place}.{hint}"


def _belongs_elsewhere(key: str, keys: Keys) -> str:
    """A key at the wrong depth is most often a slip of indentation."""
    if keys and key in _schema()["properties"]:
        return " It belongs at the top of the spec, without indentation."
    for section, name in (("gate", "GatePolicy"), ("agent", "AgentSpec")):
        if not keys and key != "model" and key in _schema()["definitions"][name]["properties"]:
            return f" It belongs under '{section}:', indented."
    return ""


def _requirement(error: ValidationError) -> str:
    rule: Any = error.validator_value
    found = described(error.instance)
    if error.validator in _BOUNDS:
        return f"must be {_BOUNDS[str(error.validator)]} {rule:g}, but it is {found}"
    if error.validator in ("minLength", "minItems", "minProperties") and rule == 1:
        return "must not be empty"
    if error.validator in ("minItems", "maxItems"):
        bound = "at least" if error.validator == "minItems" else "at most"
        return f"must have {bound} {counted(rule, 'item')}"
    if error.validator not in (*_MISMATCHES, "anyOf"):
        return f"is not valid: {error.message}"
    wanted = list(dict.fromkeys(_alternatives(error.schema)))
    remedy = ""
    if isinstance(error.instance, str):
        remedy = suggest(error.instance, (choice for choice in wanted if " " not in choice))
        if "a list" in wanted and not remedy:
            remedy = " Write it as [a, b]."
    return f"must be {' or '.join(wanted)}, but it is {found}.{remedy}"


def _alternatives(schema: Any) -> Iterator[str]:
    if "const" in schema:
        yield as_text(schema["const"])
    elif "$ref" in schema:
        yield from _alternatives(_schema()["definitions"][schema["$ref"].rpartition("/")[2]])
    elif "enum" in schema:
        yield from map(as_text, schema["enum"])
    elif "anyOf" in schema:
        for choice in schema["anyOf"]:
            yield from _alternatives(choice)
    elif (kind := schema.get("type", "null")) != "null":
        yield _TYPES[kind[0] if isinstance(kind, list) else kind]
