"""Judges' verdicts and embeddings, kept on disk and handed on with the baseline."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from evalkit.limits import MIB
from evalkit.llm.journal import UNREADABLE, Journal
from evalkit.masking import mask
from evalkit.runs.locate import HOME, make_home

# The local cache has two generations of this size: what was not used while one filled up is dropped.
MAX_GENERATION_BYTES = 64 * MIB
MAX_RUN_BYTES = 256 * MIB
_FORMAT = 1  # part of every key, so that entries of another format are simply never found


class Entry(msgspec.Struct, omit_defaults=True, gc=False):
    key: str
    value: float | str | None = None  # a score or a choice
    content: str | None = None  # reasoning or a vector: it tells what was said, so not under --scores-only


_decode_entry = msgspec.json.Decoder(Entry).decode


def cache_key(*request: Any) -> str:
    return sha256(json.dumps([_FORMAT, *request]).encode()).hexdigest()[:32]


def without_content(line: bytes) -> bytes:
    """A line of cache.jsonl as --scores-only stores it; empty where nothing is left."""
    with suppress(*UNREADABLE):
        entry = _decode_entry(line)
        if entry.value is not None:
            return msgspec.json.encode(Entry(entry.key, entry.value)) + b"\n"
    return b""


class Cache:
    """No file is opened before the first look-up. `read=False` ignores all but this run's own entries."""

    def __init__(
        self,
        *,
        root: Path | None,
        inherited: Sequence[Path],
        run_file: Path | None,
        read: bool,
        scores_only: bool,
    ) -> None:
        self._local = [root / HOME / name for name in ("cache.jsonl", "cache.old.jsonl")] if root else []
        self._root = root
        self._inherited = list(inherited)
        self._run_file = run_file
        self._read = read
        self._scores_only = scores_only
        self._written: list[Journal] = []

    @classmethod
    def disabled(cls) -> "Cache":
        return cls(root=None, inherited=(), run_file=None, read=False, scores_only=False)

    def is_empty(self) -> bool:
        """Whether the first look-up is sure to miss."""
        paths = [*self._inherited, *self._local] if self._read else []
        return not any(path.is_file() and path.stat().st_size for path in [*paths, self._run_file] if path)

    def get(self, key: str) -> Entry | None:
        for journal in self._journals:
            if line := journal.get(key):
                with suppress(*UNREADABLE):
                    if (entry := _decode_entry(line)).key == key:
                        self._store(entry, replace=False)
                        return entry
        return None

    def put(self, entry: Entry) -> None:
        self._store(entry, replace=True)

    def close(self) -> None:
        for journal in vars(self).pop("_journals", ()):
            journal.close()

    def _store(self, entry: Entry, replace: bool) -> None:
        journals = [j for j in self._journals if j in self._written and (replace or not j.get(entry.key))]
        if not journals:
            return
        line = (
            msgspec.json.encode(Entry(entry.key, entry.value, entry.content and mask(entry.content))) + b"\n"
        )
        if line := without_content(line) if self._scores_only else line:
            for journal in journals:
                journal.append(entry.key, line)

    @cached_property
    def _journals(self) -> list[Journal]:
        """In the order of look-up. The baseline's come early, so an unchanged answer keeps its verdict."""
        own = [Journal(self._run_file, max_bytes=MAX_RUN_BYTES)] if self._run_file else []
        inherited = [Journal(path) for path in self._inherited if self._read]
        if not self._root:
            self._written = own
            return own + inherited
        newer, older = self._local
        with suppress(OSError):
            make_home(self._root)
            if newer.stat().st_size > MAX_GENERATION_BYTES - MIB:
                newer.replace(older)
        local = Journal(newer, max_bytes=MAX_GENERATION_BYTES, read=self._read)
        self._written = [*own, local]
        return [*own, *inherited, local, *([Journal(older)] if self._read else [])]
