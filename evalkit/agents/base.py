"""What every kind of agent is made of."""

from typing import Any

from msgspec import Struct

from evalkit.response import Response
from evalkit.spec.suite import DEFAULT_VARIANT, Row


def provider_and_model(variant: str | None) -> tuple[str | None, str | None]:
    if variant is None or variant == DEFAULT_VARIANT:
        return None, None
    provider, slash, model = variant.partition("/")
    return (provider, model) if slash else (None, variant)


class Request(Struct, gc=False):
    """One call of the agent."""

    row: Row
    input: Any
    variant: str | None
    sample: int
    history: list[Any] | None = None  # in a conversation: all messages so far, this turn's input last

    def fields(self) -> dict[str, Any]:
        """What `python`, `command` and `http` agents receive."""
        provider, model = provider_and_model(self.variant)
        return {
            "input": self.input,
            "messages": self.messages,
            "row": self.row.fields,
            "attachments": self.row.fields.get("attachments") or [],
            "model": model,
            "provider": provider,
            "sample": self.sample,
        }

    @property
    def messages(self) -> list[Any]:
        """The conversation so far, OpenAI style, ending with the input."""
        if self.history is not None:
            return self.history
        earlier = self.row.fields.get("messages") or []
        if earlier and self.row.fields.get("input") is None:
            return list(earlier)
        if isinstance(self.input, list) and all(isinstance(m, dict) and "role" in m for m in self.input):
            return [*earlier, *self.input]
        return [*earlier, {"role": "user", "content": self.input}]


class Agent:
    """The runner limits concurrency, retries, and prices the response. An agent keeps its own timeout."""

    async def start(self, rows: list[Row]) -> None:
        """Raises EvalkitError, before any call is paid for, if the agent cannot serve these rows or the
        suite's variants; MissingSecret where a variable is not set."""

    async def call(self, request: Request) -> Response:
        """Raises AgentFailed, AgentRefused, ProviderUnavailable or Bystander. Sets `seconds`."""
        raise NotImplementedError

    def notes(self) -> list[str]:
        """What the report should say of how the calls went."""
        return []

    async def close(self) -> None:
        """Leaves no process behind. Also called after a failed `start`."""
