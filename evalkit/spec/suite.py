"""A spec and its rows once they are read and checked."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct

from evalkit.spec.sections import Spec

DEFAULT_VARIANT = "default"

Keys = tuple[str | int, ...]  # the way to a value in a spec


class Record(Struct, gc=False):
    """One entry of a dataset, before its columns mean anything."""

    line: int | None  # None for a row that a function yielded
    fields: dict[str, Any]
    # Where YAML has a `1.10` or a `True`: the fields with those still open to being numbers or booleans.
    typed: dict[str, Any] | None = None


class Row(Struct, gc=False):
    """Every field as the dataset has it, with the contract's names (`input`, `expected`, …) filled in.

    `tags`, `attachments`, `messages`, `turns` and `assertions` are lists where present. Attachments are
    absolute paths.
    """

    id: str
    line: int | None
    fields: dict[str, Any]
    recordings: tuple[Any, ...] = ()  # with `agent.recorded`: one response for each line with this id
    later_lines: tuple["Row", ...] = ()  # and those lines after the first
    typed: dict[str, Any] | None = None  # as in Record: for the placeholders in assertions
    cells: bool = False  # from CSV or TSV, where a number or a list can only be written as text

    def for_sample(self, index: int) -> "Row":
        """The row that a sample's assertions see: a recorded sample has the fields of its own line."""
        return self.later_lines[index - 1] if 0 < index <= len(self.later_lines) else self

    @property
    def input(self) -> Any:
        """The row's `input`, else the content of its last user message, else its first turn."""
        if (value := self.fields.get("input")) is not None:
            return value
        asked = [m.get("content") for m in self.fields.get("messages") or () if m.get("role") == "user"]
        return asked[-1] if asked else next(iter(self.fields.get("turns") or ()), None)

    @property
    def expected(self) -> Any:
        return self.fields.get("expected")

    @property
    def user(self) -> dict[str, Any] | None:
        """`{"goal": text, "max_turns": number}` for a simulated user. Any other `user` is just a field."""
        user = self.fields.get("user")
        return user if isinstance(user, dict) and "goal" in user else None

    @property
    def tags(self) -> list[str]:
        return self.fields.get("tags") or []


@dataclass(frozen=True)
class Suite:
    """One spec file. `judge.model` and `embeddings.model` already hold the environment's defaults."""

    name: str
    path: Path  # absolute
    shown_path: str  # as messages name it: relative to the working directory
    spec: Spec
    digest: str  # of the spec's text
    lines: dict[Keys, int]  # ("agent", "python") -> its line
    inline: tuple[Record, ...] = ()  # the rows that are written in the spec

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def variants(self) -> list[str | None]:
        return [*self.spec.models] or [None]

    def where(self, *keys: str | int) -> str:
        return f"{self.shown_path}:{nearest_line(self.lines, keys)}"


def nearest_line(lines: dict[Keys, int], keys: Keys) -> int:
    """The line of a key, or of the nearest key above it that the file has."""
    while keys and keys not in lines:
        keys = keys[:-1]
    return lines.get(keys, 1)
