"""YAML as JSON values with their lines.

Built from the parser's events: libyaml's own composer recurses in C, where deep nesting overflows the stack.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import yaml

from evalkit.errors import Problems
from evalkit.limits import MAX_NESTING, MAX_YAML_ALIAS_NODES
from evalkit.spec.json_reader import TOO_DEEP
from evalkit.spec.scalars import WORDS, Word, described, may_hold_surrogates, read_number, well_formed
from evalkit.spec.suite import Keys
from evalkit.text import Numeral, preview

_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_LEADING_ZERO = re.compile(r"[-+]?0[0-9]")
_NUMBER_SIGN = re.compile(r" #[0-9]")
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")
_COLON = re.compile(r"\s*:")
_STANDARD_TAG = "tag:yaml.org,2002:"
_TEXT_TAGS = {"!", _STANDARD_TAG + "str", _STANDARD_TAG + "timestamp"}
_OTHER_TAGS = {_STANDARD_TAG + name for name in ("int", "float", "bool", "null", "seq", "map")}
_CHARACTERS_A_NODE = 50  # an alias of a long text counts for its length
_REMEDIES = {
    "mapping values are not allowed": "Put quotes around text that holds ': ', and check the indentation.",
    "cannot start any token": "Indent with spaces, not tabs; remove any ``` fence; quote text after @ or %.",
    "tab character": "Indent with spaces, not tabs.",
    "unknown escape": "Use single quotes around text with backslashes.",
    "end of stream": "Close the quote.",
}


@dataclass
class Document:
    value: Any = None
    lines: dict[Keys, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # those that did not stop the reading


class _Anchor(NamedTuple):
    value: Any
    size: int
    height: int


def read_yaml(text: str, shown_path: str, *, line_depth: int) -> list[Document]:
    """The documents that are not empty, with the lines of their keys down to `line_depth`."""
    try:
        return _Builder(text, shown_path, line_depth).documents()
    except yaml.MarkedYAMLError as error:
        raise Problems([_no_break_space(text, shown_path) or _syntax_problem(error, shown_path)]) from None
    except yaml.reader.ReaderError as error:
        character = chr(int(error.character))
        line = text.count("\n", 0, max(text.find(character), 0)) + 1
        problem = (
            f'YAML cannot hold U+{ord(character):04X}. Write it as "\\u{ord(character):04x}", in quotes.'
        )
        raise Problems([f"{shown_path}:{line}: {problem}"]) from None


def _no_break_space(text: str, shown_path: str) -> str | None:
    if not (found := re.search(r"^[ -]{0,200}(\w+:)?\xa0", text, re.MULTILINE)):
        return None
    line = text.count("\n", 0, found.start()) + 1
    return f"{shown_path}:{line}: not valid YAML: this line has a no-break space. Type an ordinary one."


def _syntax_problem(error: yaml.MarkedYAMLError, shown_path: str) -> str:
    found, began = error.problem_mark, error.context_mark
    # What was left open is noticed only lines later.
    if began and re.search("quoted|simple key|flow", error.context or ""):
        found = began
    where = f"{shown_path}:{found.line + 1 if found else 1}"
    cause = ", ".join(filter(None, (error.context, error.problem)))
    if "maximum nesting" in cause:  # libyaml looks far enough ahead to reach its own limit first
        return f"{where}: {TOO_DEEP}."
    remedy = next((remedy for sign, remedy in _REMEDIES.items() if sign in cause), None)
    remedy = remedy or "Check the indentation, quotes and brackets."
    return f"{where}: not valid YAML: {cause}. {remedy}"


def _plain(text: str) -> Any:
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if text in WORDS:
        return Word(text)
    number = read_number(text)
    if number is None or _LEADING_ZERO.match(text):
        return text
    return number if str(number) == text else Numeral(text)


class _Builder:
    def __init__(self, text: str, shown_path: str, line_depth: int) -> None:
        # libyaml refuses the surrogate escapes with which JSON writers spell an emoji.
        self._surrogates = may_hold_surrogates(text)
        loader = yaml.SafeLoader if self._surrogates else getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        self._parser: Any = loader(text)
        self._shown_path = shown_path
        self._text = text
        self._has_number_signs = bool(_NUMBER_SIGN.search(text))
        self._line_depth = line_depth
        self._document = Document()
        self._anchors: dict[str, _Anchor] = {}
        self._size = self._aliased = self._deepest = 0

    @cached_property
    def _text_lines(self) -> list[str]:
        return _LINE_BREAK.split(self._text)

    def documents(self) -> list[Document]:
        documents = []
        while event := self._parser.get_event():
            if isinstance(event, yaml.NodeEvent):
                self._document = document = Document(lines={(): _line(event)})
                document.value = self._value(event, ())
                if self._surrogates:
                    document.value = well_formed(document.value)
                if document.value is not None:
                    documents.append(document)
        return documents

    def _refusal(self, event: Any, problem: str) -> Problems:
        return Problems([*self._document.problems, f"{self._shown_path}:{_line(event)}: {problem}"])

    def _value(self, event: Any, keys: Keys) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, keys)
        if event.anchor is None:
            return self._node(event, keys)
        size, deepest, self._deepest = self._size, self._deepest, len(keys)
        value = self._node(event, keys)
        self._anchors[event.anchor] = _Anchor(value, self._size - size, self._deepest - len(keys))
        self._deepest = max(deepest, self._deepest)
        return value

    def _alias(self, event: Any, keys: Keys) -> Any:
        if (anchor := self._anchors.get(event.anchor)) is None:
            name = preview(event.anchor, 60)
            raise self._refusal(
                event, f"no &{name} is complete before *{name}. Quote text that starts with *."
            )
        self._size += anchor.size
        self._aliased += anchor.size
        if self._aliased > MAX_YAML_ALIAS_NODES:
            raise self._refusal(
                event, f"aliases expand past the limit of {MAX_YAML_ALIAS_NODES:,} values. Use fewer."
            )
        self._descend(event, len(keys) + anchor.height)
        return anchor.value

    def _descend(self, event: Any, depth: int) -> None:
        if depth > MAX_NESTING:
            raise self._refusal(event, f"{TOO_DEEP}.")
        self._deepest = max(self._deepest, depth)

    def _node(self, event: Any, keys: Keys) -> Any:
        tag = event.tag
        if tag and tag not in _TEXT_TAGS and tag not in _OTHER_TAGS:
            raise self._refusal(
                event, f"the tag {described(tag)} is not supported. Quote text that starts with !."
            )
        if isinstance(event, yaml.ScalarEvent):
            self._size += 1 + len(event.value) // _CHARACTERS_A_NODE
            is_text = tag in _TEXT_TAGS if tag else event.style
            if is_text:
                return event.value
            value = _plain(event.value)
            if self._has_number_signs and isinstance(value, str):
                self._check_not_cut_short(event)
            return value
        self._size += 1
        self._descend(event, len(keys) + 1)
        return self._mapping(keys) if isinstance(event, yaml.MappingStartEvent) else self._list(keys)

    def _check_not_cut_short(self, event: Any) -> None:
        """`Where is order #123?` is not meant to end at `order`."""
        if self._is_followed_by(event, _NUMBER_SIGN):
            problem = "' #' starts a comment here. Put the text in quotes, or a space after the '#'."
            self._document.problems.append(f"{self._shown_path}:{event.end_mark.line + 1}: {problem}")

    def _is_followed_by(self, event: Any, sign: re.Pattern[str]) -> bool:
        end, lines = event.end_mark, self._text_lines
        return end.line < len(lines) and bool(sign.match(lines[end.line], end.column))

    def _list(self, keys: Keys) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := self._parser.get_event(), yaml.SequenceEndEvent):
            inner = (*keys, len(items))
            if len(keys) < self._line_depth:
                self._document.lines[inner] = _line(event)
            items.append(self._value(event, inner))
        return items

    def _mapping(self, keys: Keys) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        while not isinstance(event := self._parser.get_event(), yaml.MappingEndEvent):
            key = self._key(event, keys)
            inner = (*keys, key)
            value = self._value(self._parser.get_event(), inner)
            if key == "<<" and not getattr(event, "style", None):
                for source in value if isinstance(value, list) else [value]:
                    if not isinstance(source, dict):
                        raise self._refusal(event, "'<<' merges only mappings, as in '<<: *name'.")
                    inherited.update((name, item) for name, item in source.items() if name not in inherited)
            elif value is None and not self._is_followed_by(event, _COLON):
                # `{expected: 1,000}` is not meant to be 1 and a key `000`.
                problem = f"{described(key)} is read as a key with no value. Quote text that holds a comma."
                self._document.problems.append(f"{self._shown_path}:{_line(event)}: {problem}")
            elif key in mapping:
                problem = f"the key {described(key)} is repeated. Keep one, or start a new item with '- '."
                self._document.problems.append(f"{self._shown_path}:{_line(event)}: {problem}")
            else:
                mapping[key] = value
                if len(keys) < self._line_depth:
                    self._document.lines[inner] = _line(event)
        return inherited | mapping if inherited else mapping

    def _key(self, event: Any, keys: Keys) -> str:
        if not isinstance(event, yaml.ScalarEvent):
            raise self._refusal(
                event, 'a key must be text. If this is a placeholder, put it in quotes: "{{ field }}".'
            )
        self._value(event, keys)
        return str(event.value)


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
