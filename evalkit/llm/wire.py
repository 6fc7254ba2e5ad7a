"""What evalkit and the process that runs litellm tell each other, one JSON line at a time."""

import json
from typing import Any, Literal, TypeVar

from msgspec import Struct, convert

from evalkit.response import Usage
from evalkit.spec.sections import NonNegative

T = TypeVar("T")
Trouble = Literal[
    "rate_limited",  # 429
    "unavailable",  # 5xx, or no connection
    "timed_out",
    "unauthorized",  # 401
    "unpaid",  # 402, or a used-up quota
    "denied",  # 403 or 404: probably true of every call
    "rejected",  # any other 4xx: probably true of this call alone
    "misconfigured",  # litellm would not send it
    "too_large",
    "unreadable",  # not a model's reply
]


class Call(Struct):
    id: int
    function: Literal["acompletion", "aembedding"]
    arguments: dict[str, Any]
    seconds: float
    max_bytes: int


class Answer(Struct, omit_defaults=True):
    id: int
    seconds: float = 0.0
    trouble: Trouble | None = None
    error: str = ""  # not masked
    retry_after: float | None = None
    message: dict[str, Any] = {}  # OpenAI style
    finish_reason: str | None = None
    vectors: list[str] = []  # packed
    model: str | None = None
    usage: Usage | None = None
    cost_usd: NonNegative | None = None  # where the provider states it

    @property
    def text(self) -> str:
        return self.message.get("content") or self.message.get("refusal") or ""


def json_line(value: Any) -> bytes:
    """A lone surrogate, which no provider accepts, becomes a question mark."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace") + b"\n"


def read_line(line: bytes, kind: type[T]) -> T:
    return convert(json.loads(line), kind)
