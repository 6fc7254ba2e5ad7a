"""The Structure family: JSON and XML."""

import re
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from evalkit.assertions.base import PASSED, Case, Check, Finding
from evalkit.assertions.kinds import Yes, listed, quoted, require_some, require_true
from evalkit.assertions.markup import local_name, xml_tags
from evalkit.assertions.patterns import pattern
from evalkit.assertions.values import Comparison, parse_json
from evalkit.dotpath import lookup
from evalkit.spec.sections import Name, doc
from evalkit.spec.suite import Row, Suite
from evalkit.text import as_text, preview

if TYPE_CHECKING:
    from evalkit.assertions.schema import Schema

# The fence, then any language, which ends at the line's end or where a one-line document starts.
_OPENING = re.compile(r"(`{3,}+|~{3,}+)(?:[ \t]*+\{\.?\w++\}|[^\n{\[<]*+(?=.))?", re.DOTALL)


def _unfenced(text: str) -> str | None:
    """What a code fence holds, if the text is one fence and nothing else."""
    if (opening := _OPENING.match(text)) and text.endswith(opening[1], opening.end()):
        return text[opening.end() :].rstrip(text[0]).strip()
    return None


class Document(Check, kw_only=True):
    """Fails unless the output can be read as `language`."""

    language: ClassVar[str] = "JSON"
    allow_fence: Annotated[bool, doc("Accept an output that is one Markdown code fence.")] = False

    def parse(self, text: str) -> Any:
        return parse_json(text)

    def inspect(self, document: Any, case: Case) -> Finding:
        return PASSED

    def check(self, case: Case) -> Finding:
        output = case.response.output
        if self.language == "JSON" and output is not None and not isinstance(output, str):
            return self.inspect(output, case)
        text = case.response.text.strip()
        inside = _unfenced(text)
        try:
            document = self.parse(inside if self.allow_fence and inside is not None else text)
        except ValueError as error:
            if inside is not None and not self.allow_fence:
                cause = "a code fence, which `allow_fence: true` would accept"
            elif inside is None and "```" in text:
                cause = "text that is not one whole code fence"
            else:
                cause = f"text that does not parse ({preview(str(error))})"
            found = f"{cause}: {quoted(text)}" if text else "nothing"
            return Finding(False, f"Expected {self.language}; found {found}")
        return self.inspect(document, case)


class ValidJson(Document, kw_only=True):
    """Passes when the answer is structured output or JSON text. NaN and Infinity are not JSON."""

    key = "valid_json"
    value: Yes = True

    def __post_init__(self) -> None:
        require_true(self.key, self.value)

    def describe(self) -> str:
        return "is valid JSON"


class JsonSchema(Document, kw_only=True, dict=True):
    """Passes when the answer is JSON that a schema accepts."""

    key = "json_schema"
    value: Annotated[
        dict[str, Any] | str,
        doc("A JSON Schema, or the path of a JSON file that holds one. No $ref is ever fetched."),
    ]

    def validate(self, row: Row, suite: Suite) -> None:
        self._schema(suite)

    def describe(self) -> str:
        return "fits the JSON Schema"

    def fingerprint(self, row: Row, suite: Suite) -> Any:
        return self._schema(suite).digest

    def _schema(self, suite: Suite) -> "Schema":
        schema: Schema | None = vars(self).get("schema")
        if schema is None:
            from evalkit.assertions.schema import load_schema

            schema = vars(self)["schema"] = load_schema(self.value, suite.folder)
        return schema

    def inspect(self, document: Any, case: Case) -> Finding:
        if violations := self._schema(case.services.suite).violations(document):
            return Finding(False, f"Expected JSON that fits the schema; found that {'; '.join(violations)}")
        return PASSED


def _absent(path: str, document: Any) -> str:
    """Says what is there instead, at the deepest step of the path that exists."""
    place, steps = "the output", path.split(".")
    for depth in range(len(steps) - 1, 0, -1):
        try:
            document, place = lookup(document, parent := ".".join(steps[:depth])), quoted(parent)
            break
        except KeyError:
            continue
    if isinstance(document, dict) and document:
        return f"no {quoted(path)}: {place} has the keys {listed(list(document))}"
    return f"no {quoted(path)}: {place} is {quoted(document, 80)}"


class HasKey(Document, kw_only=True):
    """Passes when the answer is JSON with something, even null, at a dot path."""

    key = "has_key"
    value: Annotated[str, doc("A dot path, such as order.items.0.sku.")]

    def __post_init__(self) -> None:
        require_some(self.key, self.value, "path")

    def describe(self) -> str:
        return f"has the key {quoted(self.value)}"

    def inspect(self, document: Any, case: Case) -> Finding:
        try:
            lookup(document, self.value)
        except KeyError:
            return Finding(
                False, f"Expected the key {quoted(self.value)}; found {_absent(self.value, document)}"
            )
        return PASSED


class AtPaths(Document, kw_only=True):
    value: dict[Name, Any]

    def __post_init__(self) -> None:
        require_some(self.key, self.value, "mapping")

    def holds(self, expected: Any, found: Any, case: Case) -> bool:
        raise NotImplementedError

    def wanted(self, expected: Any) -> str:
        raise NotImplementedError

    def describe(self) -> str:
        return "has " + ", ".join(f"{quoted(path)} {self.wanted(item)}" for path, item in self.value.items())

    def inspect(self, document: Any, case: Case) -> Finding:
        problems = []
        for path, expected in self.value.items():
            try:
                found = lookup(document, path)
            except KeyError:
                shown = _absent(path, document)
            else:
                if self.holds(expected, found, case):
                    continue
                shown = quoted(found)
            problems.append(f"Expected {quoted(path)} {self.wanted(expected)}; found {shown}")
        return Finding(False, ". ".join(problems[:5])) if problems else PASSED


class KeyEquals(AtPaths, kw_only=True):
    """Passes when the answer is JSON with these values at these dot paths. true is not 1."""

    key = "key_equals"
    value: Annotated[dict[Name, Any], doc("{dot path: the value there}")]

    def holds(self, expected: Any, found: Any, case: Case) -> bool:
        return Comparison(cells=case.row.cells).same(expected, found)

    def wanted(self, expected: Any) -> str:
        return f"equal to {quoted(expected)}"


class KeyMatches(AtPaths, kw_only=True):
    """Passes when the answer is JSON whose values at these dot paths match regular expressions."""

    key = "key_matches"
    value: Annotated[dict[Name, str], doc("{dot path: a regular expression to find in the value there}")]

    def __post_init__(self) -> None:
        super().__post_init__()
        for source in self.value.values():
            require_some(self.key, source, "pattern")
            pattern(source)

    def holds(self, expected: Any, found: Any, case: Case) -> bool:
        return found is not None and pattern(expected).occurs_in(as_text(found))

    def wanted(self, expected: Any) -> str:
        return f"matching {pattern(expected)}"


class ValidXml(Document, kw_only=True):
    """Passes when the answer is one well-formed XML document that declares no entities."""

    key = "valid_xml"
    language = "XML"
    value: Yes = True

    def __post_init__(self) -> None:
        require_true(self.key, self.value)

    def describe(self) -> str:
        return "is valid XML"

    def parse(self, text: str) -> Any:
        return xml_tags(text, check_prefixes=True)


class XmlHasTag(Document, kw_only=True):
    """Passes when the answer is an XML document with this element, in any namespace."""

    key = "xml_has_tag"
    language = "XML"
    value: Annotated[str, doc("The element's name. A namespace prefix is ignored.")]

    def __post_init__(self) -> None:
        require_some(self.key, self.tag, "name")

    @property
    def tag(self) -> str:
        return local_name(self.value.strip("<>/ "))

    def describe(self) -> str:
        return f"has the XML element {quoted(self.tag)}"

    def parse(self, text: str) -> Any:
        return xml_tags(text, check_prefixes=False)

    def inspect(self, document: Any, case: Case) -> Finding:
        if self.tag in document:
            return PASSED
        return Finding(False, f"Expected the XML element {quoted(self.tag)}; found only {listed(document)}")
