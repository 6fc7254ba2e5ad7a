"""Writes schemas/ from the classes: `python -m evalkit.spec.schema`."""

import json
from typing import Any

import msgspec

from evalkit.assertions.base import Assertion
from evalkit.assertions.registry import ASSERTIONS
from evalkit.runs.summary import Summary
from evalkit.spec.rows import DEFAULT_MAX_TURNS
from evalkit.spec.sections import Spec
from evalkit.spec.validation import SCHEMAS

Schema = dict[str, Any]

# Draft 7 is the one that editors' YAML support reads best.
_DRAFT = "http://json-schema.org/draft-07/schema#"
_REFERENCE = "#/definitions/{name}"
_TEXT = ["string", "number", "boolean"]  # `name: 2024` is text, as typed
_WHEN = (
    "A field, or an expression over the row and `variant`. Rows for which it does not hold skip the check."
)
_NOTES = ("description", "default", "title")


def _reference(name: str) -> Schema:
    return {"$ref": _REFERENCE.format(name=name)}


def _components(*classes: type) -> dict[str, Schema]:
    return dict(msgspec.json.schema_components(classes, ref_template=_REFERENCE)[1])


def _adapted(schema: Schema, *, placeholders: bool = False) -> Schema:
    """For draft 7 and YAML. With `placeholders`, one may stand for any value inside it."""

    def inner(part: Schema) -> Schema:
        part = _adapted(part, placeholders=placeholders)
        return _or_placeholder(part) if placeholders else part

    schema = dict(schema)
    if schema.get("type") == "string":
        schema["type"] = _TEXT
    if "anyOf" in schema:
        schema["anyOf"] = [_adapted(choice, placeholders=placeholders) for choice in schema["anyOf"]]
    if "properties" in schema:
        schema["properties"] = {name: inner(part) for name, part in schema["properties"].items()}
    for keyword in ("items", "additionalProperties"):
        if isinstance(schema.get(keyword), dict):
            schema[keyword] = inner(schema[keyword])
    if "prefixItems" in schema:
        schema["items"] = list(map(inner, schema.pop("prefixItems")))
    return schema


def _or_placeholder(schema: Schema) -> Schema:
    notes = {keyword: schema[keyword] for keyword in _NOTES if keyword in schema}
    rules = {keyword: rule for keyword, rule in schema.items() if keyword not in _NOTES}
    if not rules or rules.get("type") == _TEXT:
        return schema
    return {**notes, "if": _reference("Placeholder"), "else": rules}


def _assertion(kind: type[Assertion], generated: Schema) -> Schema:
    options = dict(generated["properties"])
    argument = options.pop("value")
    summary = " ".join(filter(None, (generated.get("description"), argument.get("description"))))
    return {
        "properties": {
            kind.key: {**argument, "description": summary},
            **options,
            "when": {"type": _TEXT, "description": _WHEN},
        },
        "required": [name for name in generated.get("required", ()) if name != "value"],
        "additionalProperties": False,
    }


def _assertion_definitions() -> dict[str, Schema]:
    generated = _components(*ASSERTIONS.values())
    definitions = {name: _adapted(schema, placeholders=True) for name, schema in generated.items()}
    for key, kind in ASSERTIONS.items():
        definitions[key] = _assertion(kind, definitions.pop(kind.__name__))
    definitions["Placeholder"] = {"type": "string", "pattern": r"\{\{"}
    definitions["Assertion"] = {
        "description": "One key names the assertion; the others are its options.",
        "type": "object",
        "properties": {
            key: {"description": definitions[key]["properties"][key]["description"]} for key in ASSERTIONS
        },
        "dependencies": {key: _reference(key) for key in ASSERTIONS},
        "not": {"propertyNames": {"not": {"enum": list(ASSERTIONS)}}},
    }
    return definitions


def _row() -> Schema:
    def list_of(item: Schema, description: str) -> Schema:
        return {"description": description, "type": ["array", "string", "null"], "items": item}

    user = {
        "goal": {"type": _TEXT, "description": "What the simulated user wants."},
        "max_turns": {"type": "integer", "minimum": 1, "default": DEFAULT_MAX_TURNS},
    }
    return {
        "description": "One case. It may have any other fields, for placeholders and the agent.",
        "type": "object",
        "properties": {
            "id": {"type": [*_TEXT, "null"], "description": "Its identity. Default: a hash of what it asks."},
            "input": {"description": "What the agent is asked: text or any JSON value."},
            "messages": list_of({"type": "object", "required": ["role"]}, "The conversation so far."),
            "turns": list_of({}, "What the user says, sent one by one."),
            "user": {"description": "With a goal, a model plays the user.", "properties": user},
            "expected": {"description": "The reference answer."},
            "tags": list_of({"type": _TEXT}, "For --tag and gate.must_pass."),
            "attachments": list_of({"type": _TEXT}, "Files, relative to the dataset."),
            "assertions": list_of(_reference("Assertion"), "Further checks, for this row alone."),
        },
    }


def schemas() -> dict[str, str]:
    """The text of each file in schemas/."""
    assertions = _assertion_definitions()
    sections = {name: _adapted(schema) for name, schema in _components(Spec).items()}
    spec = sections.pop("Spec")
    spec["properties"]["assertions"]["items"] = _reference("Assertion")
    for choice in spec["properties"]["dataset"]["anyOf"]:
        if choice.get("type") == "array":
            choice["items"] = _reference("Row")
    summary = _components(Summary)
    documents = {
        "spec": {**spec, "definitions": {**assertions, **sections, "Row": _row()}},
        "row": {"title": "Row", **_row(), "definitions": assertions},
        "summary": {**summary.pop("Summary"), "definitions": summary},
    }
    return {
        f"{name}.schema.json": json.dumps({"$schema": _DRAFT, **document}, indent=1, ensure_ascii=False)
        + "\n"
        for name, document in documents.items()
    }


if __name__ == "__main__":
    for file_name, text in schemas().items():
        (SCHEMAS / file_name).write_text(text, encoding="utf-8")
