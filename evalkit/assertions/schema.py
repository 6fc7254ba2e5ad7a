"""Users' JSON Schemas: checked before the run, never fetched. Importing this module takes about 0.1 s."""

import hashlib
import json
from collections.abc import Iterator
from difflib import get_close_matches
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from jsonschema import Draft7Validator, Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import specification_with

from evalkit.assertions.kinds import quoted
from evalkit.assertions.patterns import pattern
from evalkit.assertions.schema_keywords import FORMATS, bounded
from evalkit.assertions.values import parse_json
from evalkit.errors import Undecided
from evalkit.text import preview

MAX_VIOLATIONS_SHOWN = 3
# These have no validator of their own in some draft, where another keyword reads them.
_COMPANIONS = {"minContains", "maxContains", "exclusiveMinimum", "exclusiveMaximum", "additionalItems"}
_OF_ANY_DRAFT = {*Draft7Validator.VALIDATORS, *Draft202012Validator.VALIDATORS}


def load_schema(value: dict[str, Any] | str, folder: Path) -> "Schema":
    """From a mapping, its JSON text (a CSV's cell) or a file's path. Raises ValueError."""
    if isinstance(value, dict):
        return _schema(json.dumps(value))
    if value.lstrip().startswith("{"):
        return _schema(value)
    try:
        return _schema((folder / value).read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
        raise ValueError(
            f"Cannot read the schema file {quoted(value)}: {cause}. Paths are relative to the spec."
        ) from None


class Schema:
    def __init__(self, text: str) -> None:
        self.digest = hashlib.sha256(text.encode(errors="replace")).hexdigest()
        try:
            schema = parse_json(text)
        except (ValueError, Undecided) as error:
            raise ValueError(f"The schema cannot be read as JSON: {error}") from None
        draft = _draft(schema)
        root = specification_with(draft.META_SCHEMA["$schema"]).create_resource(schema)
        _check_parts(root, {*draft.VALIDATORS})
        # An empty registry retrieves nothing; the default one would fetch.
        self._validator = bounded(draft)(schema, registry=Registry(), format_checker=FORMATS)

    def violations(self, document: Any) -> list[str]:
        try:
            errors = list(islice(self._validator.iter_errors(document), MAX_VIOLATIONS_SHOWN))
            return [_explain(error) for error in errors]
        except Unresolvable as error:
            raise Undecided(_unresolved(error.ref)) from None
        except RecursionError:
            raise Undecided("The schema's $ref leads back to itself without end. Break the cycle.") from None


_schema = lru_cache(maxsize=1024)(Schema)


def _draft(schema: Any) -> Any:
    """The validator class of a schema that is valid, and that checks something."""
    named = isinstance(schema, dict) and isinstance(schema.get("$schema"), str)
    draft: Any = validator_for(schema, default=Draft202012Validator) if named else Draft202012Validator
    try:
        draft.check_schema(schema, format_checker=None)
    except SchemaError as error:
        problem = _explain(error)
        hint = ' In YAML, write the type "null" in quotes.' if "type" in problem and "null" in problem else ""
        raise ValueError(f"This is not a valid JSON Schema: {problem}.{hint}") from None
    if not isinstance(schema, dict) or not schema.keys() & draft.VALIDATORS.keys():
        raise ValueError("The schema checks nothing. Give it a keyword such as type, properties or required.")
    return draft


def _check_parts(root: Resource[Any], known: set[str]) -> None:
    keywords: set[str] = set()
    for part, resolver in list(_parts(root, Registry().resolver_with_root(root))):
        keywords.update(part)
        for keyword in sorted(part.keys() - known - _COMPANIONS):
            _check_unknown(keyword, known)
        # jsonschema would go back to its own keywords, which have no time limit, at each $schema.
        part.pop("$schema", None)
        for source in (part.get("pattern", ""), *part.get("patternProperties", ())):
            pattern(source)
        if "$ref" in part:
            try:
                resolver.lookup(part["$ref"])
            except Unresolvable:
                raise ValueError(_unresolved(part["$ref"])) from None
    if {"patternProperties", "unevaluatedProperties"} <= keywords:
        raise ValueError(
            "patternProperties cannot be held to the time limit in a schema with unevaluatedProperties. "
            "Use additionalProperties instead."
        )


def _check_unknown(keyword: str, known: set[str]) -> None:
    """The standard ignores an unknown keyword, which would turn a slip into a check that never runs."""
    if keyword in ("negate", "allow_fence", "prerequisite"):
        raise ValueError(f"{keyword} is inside the schema. Indent it as far as json_schema, no further.")
    if keyword in _OF_ANY_DRAFT:
        raise ValueError(f"This draft of JSON Schema ignores {keyword}. Name one that has it in $schema.")
    if not keyword.startswith(("x-", "$")) and (close := get_close_matches(keyword, known, 1, 0.82)):
        raise ValueError(f"JSON Schema would ignore {quoted(keyword)}. Did you mean '{close[0]}'?")


def _parts(resource: Resource[Any], resolver: Any) -> Iterator[tuple[dict[str, Any], Any]]:
    if isinstance(resource.contents, dict):
        yield resource.contents, resolver
        for part in resource.subresources():
            if isinstance(part.contents, dict):
                yield from _parts(part, resolver.in_subresource(part))


def _unresolved(reference: str) -> str:
    return f"The $ref {quoted(reference)} is not in the schema, and nothing is fetched. Put it under $defs."


def _explain(problem: Any) -> str:
    error = best_match([problem])
    # jsonschema leads with the whole value, which would push the reason out of a preview.
    reason = error.message.removeprefix(repr(error.instance))
    shown = "" if reason == error.message else quoted(error.instance, 80)
    place = preview(".".join(map(str, error.absolute_path)), 120) or "the top level"
    return f"at {place}, {shown}{preview(reason)}"
