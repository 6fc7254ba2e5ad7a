"""Ids for rows that have none. They come from the rows' content, never from their order."""

from collections import defaultdict
from collections.abc import Collection
from hashlib import sha256
from typing import Any

import msgspec

from evalkit.spec.columns import folded
from evalkit.spec.rows import ASKED, is_blank
from evalkit.spec.suite import Row

_encode = msgspec.json.Encoder(enc_hook=float, order="deterministic").encode


def _digest(value: Any) -> str:
    return sha256(_encode(value)).hexdigest()


def question_id(row: Row) -> str:
    """Take it while attachments are as typed: their absolute paths differ from machine to machine."""
    asked = {name: row.user if name == "user" else row.fields.get(name) for name in ASKED}
    return _digest({name: value for name, value in asked.items() if value not in (None, "", [])})[:12]


def tell_apart(rows: list[Row], grading: Collection[str]) -> None:
    """Extends the ids of rows that ask the same. Editing a field in `grading` changes no id, so that the
    row is still compared with its baseline."""
    ignored = {*map(folded, grading), *ASKED} - {"user"}
    for twins in _sharing_an_id(rows):
        marks = [
            _digest({k: v for k, v in row.fields.items() if folded(k) not in ignored and not is_blank(v)})
            for row in twins
        ]
        if len(set(marks)) > 1:
            for row, mark in zip(twins, marks, strict=True):
                row.id += f"-{mark[:6]}"
        for copies in _sharing_an_id(twins):
            copies.sort(key=lambda row: _encode(row.fields))
            for number, row in enumerate(copies[1:], 2):
                row.id += f"-{number}"


def _sharing_an_id(rows: list[Row]) -> list[list[Row]]:
    if len({row.id for row in rows}) == len(rows):
        return []
    groups = defaultdict(list)
    for row in rows:
        groups[row.id].append(row)
    return [group for group in groups.values() if len(group) > 1]
