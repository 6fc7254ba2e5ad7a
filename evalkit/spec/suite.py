"""A spec and its rows once they are read and checked."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct

from evalkit.spec.sections import Spec

DEFAULT_VARIANT = "default"


class Record(Struct, gc=False):
    """One entry of a dataset, before its columns mean anything."""

    line: int | None  # None for a row that a function yielded
    fields: dict[str, Any]


class Row(Struct, gc=False):
    """Every field as the dataset has it, with the contract's names (`input`, `expected`, …) filled in.

    `tags`, `attachments`, `messages`, `turns` and `assertions` are lists where present, and `user` is
    `{"goal": text, "max_turns": number}`. Attachments are absolute paths.
    """

    id: str
    line: int | None
    fields: dict[str, Any]
    recordings: tuple[Any, ...] = ()  # with `agent.recorded`: one response for each line with this id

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
    lines: dict[tuple[str | int, ...], int]  # ("agent", "python") -> its line

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def variants(self) -> list[str | None]:
        return [*self.spec.models] or [None]

    def where(self, *keys: str | int) -> str:
        """`file:line` of a key, or of the nearest key above it that the file has."""
        while keys and keys not in self.lines:
            keys = keys[:-1]
        return f"{self.shown_path}:{self.lines.get(keys, 1)}"
