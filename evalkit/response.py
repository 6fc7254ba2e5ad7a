"""What an agent answered. `None` means not reported: unknown, not zero."""

from typing import Any

from msgspec import Struct

from evalkit.text import as_text


class ToolCall(Struct, omit_defaults=True):
    name: str
    arguments: Any = None
    result: Any = None


class Usage(Struct, omit_defaults=True):
    input_tokens: int | None = None  # cached ones included
    output_tokens: int | None = None
    cache_read_tokens: int | None = None
    cache_write_tokens: int | None = None


class Message(Struct, omit_defaults=True):
    role: str  # system, user, assistant or tool
    content: str = ""
    tool_calls: list[ToolCall] = []  # an assistant's


class Response(Struct, omit_defaults=True):
    output: Any = None  # text, or any JSON value
    messages: list[Message] | None = None  # the transcript, where there is more to it than the output
    tool_calls: list[ToolCall] | None = None
    usage: Usage | None = None
    usage_by_model: dict[str, Usage] | None = None  # where there were several; "" is an unknown one
    cost_usd: float | None = None
    model: str | None = None
    provider: str | None = None
    failovers: list[str] | None = None
    steps: int | None = None
    finish_reason: str | None = None
    pending_approvals: list[Any] | None = None
    context: Any = None
    seconds: float | None = None  # the agent's own time, without queueing

    @property
    def text(self) -> str:
        return "" if self.output is None else as_text(self.output)
