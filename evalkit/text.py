"""Any JSON value as text, whole or as a short preview."""

import json
from typing import Any

from evalkit.masking import mask


class Numeral(float):
    """A number typed in a way that a float would forget: `1.10`, `0755`, `1e3`. `str()` gives it as typed."""

    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> "Numeral":
        numeral = super().__new__(cls, text)
        numeral.text = text
        return numeral

    def __str__(self) -> str:
        return self.text


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Numeral):
        return value.text
    return json.dumps(value, ensure_ascii=False)


def preview(value: Any, limit: int = 200) -> str:
    """The only way to shorten users' or models' text: a secret cut in half could no longer be masked."""
    text = mask(as_text(value))
    return text if len(text) <= limit else text[: limit - 1] + "…"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
