"""Messages in the style of OpenAI (chat and Responses), Anthropic or LangChain, as one transcript."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterable, Mapping
from typing import Any

from .calls import call_id, is_call, is_result, read_call
from .usage import Usage, measured, spent
from .values import field, first, is_list, known, listed, plain_or_text, word

_ROLES = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "AIMessageChunk": "assistant",
    "tool": "tool",
    "function": "tool",
}
_PARTS = ("content", "tool_calls", "function_call")
_TEXT_BLOCKS = ("text", "output_text", "input_text", "refusal")


def role_of(item: Any) -> str | None:
    return _ROLES.get(word(item, "role") or word(item, "type"))


def is_message(item: Any) -> bool:
    """A list of records such as {"role": "user", "name": "Ann"} is structured output, not a transcript."""
    kind = word(item, "type")
    if word(item, "role") in _ROLES or kind in ("human", "ai"):
        return any(name in item if isinstance(item, Mapping) else hasattr(item, name) for name in _PARTS)
    if kind in _ROLES:
        return field(item, "additional_kwargs") is not None  # LangChain's
    return (is_call(kind) or is_result(kind)) and field(item, "call_id") is not None


def is_transcript(value: Any) -> bool:
    return is_list(value) and bool(value) and (is_message(value[-1]) or is_message(value[0]))


class Transcript:
    def __init__(self, items: Iterable[Any] = ()) -> None:
        self.messages: list[dict[str, Any]] = []
        self.calls: list[dict[str, Any]] = []
        self.approvals: dict[str, dict[str, Any]] = {}  # calls that the provider holds back for a person
        # Models reuse call ids within one conversation, so an id may have several calls waiting.
        self._waiting: dict[str, deque[dict[str, Any]]] = {}
        self._model_calls: list[tuple[str | None, Usage | None]] = []
        self._metadata: Any = None
        for number, item in enumerate(items, 1):
            self._add(item, number)

    def response(self) -> dict[str, Any]:
        said = [message for message in self.messages if message["role"] == "assistant"]
        return known(
            output=next((message["content"] for message in reversed(said) if message["content"]), ""),
            messages=None if len(self.messages) == len(said) <= 1 else self.messages,
            tool_calls=self.calls,
            steps=len(said),
            pending_approvals=list(self.approvals.values()) or None,
            provider=word(self._metadata, "model_provider") or None,
            finish_reason=word(self._metadata, "finish_reason")
            or word(self._metadata, "stop_reason")
            or None,
            **spent(self._model_calls),
        )

    def say(self, role: str, text: str) -> None:
        self.messages.append({"role": role, "content": text})

    def call(self, item: Any) -> None:
        """Part of the assistant's last message, or the start of a new one."""
        call = read_call(item)
        if word(item, "type") == "mcp_approval_request":
            self.approvals[word(item, "id")] = call
            return
        if not self.messages or self.messages[-1]["role"] != "assistant":
            self.say("assistant", "")
        self.messages[-1].setdefault("tool_calls", []).append(dict(call))
        self.calls.append(call)
        self._waiting.setdefault(call_id(item) or call["name"], deque()).append(call)

    def answer(self, key: Any, content: Any) -> Any:
        """Gives a result to the call that waits for it."""
        only_text = is_list(content) and content and all(word(b, "type") in _TEXT_BLOCKS for b in content)
        result = _text(content) if only_text else plain_or_text(content)
        waiting = self._waiting.get(str(key))
        if waiting:
            waiting.popleft().update(known(result=result))
        return result

    def reply(self, key: Any, content: Any) -> None:
        """A tool's result as a message of its own."""
        self.say("tool", _as_text(self.answer(key, content)))

    def _add(self, item: Any, number: int) -> None:
        role, kind = role_of(item), word(item, "type")
        if role == "tool":
            self.reply(first(item, "tool_call_id", "name"), field(item, "content"))
        elif role == "assistant":
            self._add_assistant(item)
        elif role:
            self._add_other(role, field(item, "content"))
        elif is_call(kind):
            self.call(item)
        elif is_result(kind):
            self.reply(call_id(item), first(item, "output", "content"))
        elif kind == "mcp_approval_response":
            self.approvals.pop(word(item, "approval_request_id"), None)
        elif not kind:  # other types, such as reasoning, are nothing that the agent said
            raise ValueError(
                f"The agent's message {number} has no known role. "
                "Give each message a role of system, user, assistant or tool, and its content."
            )

    def _add_other(self, role: str, content: Any) -> None:
        results = [b for b in content if is_result(word(b, "type"))] if is_list(content) else []
        for block in results:
            self.reply(call_id(block), field(block, "content"))
        text = _text(content)
        if text or not results:
            self.say(role, text)

    def _add_assistant(self, message: Any) -> None:
        content = field(message, "content")
        self.say("assistant", _text(content) or word(message, "refusal"))
        calls = [
            *listed(field(message, "provider_specific_fields"), "server_tool_calls"),  # litellm's
            *listed(message, "tool_calls"),
            *listed(message, "invalid_tool_calls"),  # LangChain's, where the arguments are not JSON
        ]
        if not calls and field(message, "function_call"):
            calls = [field(message, "function_call")]
        # LangChain has a call both as a block and in the list, where its arguments are parsed.
        by_id = {call_id(call): call for call in calls if call_id(call)}
        as_blocks = set()
        for block in content if is_list(content) else ():
            kind = word(block, "type")
            if is_call(kind):
                call = by_id.get(call_id(block), block)
                as_blocks.add(id(call))
                self.call(call)
            elif is_result(kind):
                self.answer(call_id(block), first(block, "content", "output"))
        for call in calls:
            if id(call) not in as_blocks:
                self.call(call)
        self._note_model_call(message)

    def _note_model_call(self, message: Any) -> None:
        """LangChain's messages carry their usage. One with no sign of a model is history, or hand-written."""
        if first(message, "response_metadata", "usage_metadata") is None:
            return
        metadata = field(message, "response_metadata")
        model = word(metadata, "model_name") or word(metadata, "model") or None
        usage = measured(field(message, "usage_metadata"))
        if model or usage:
            self._model_calls.append((model, usage))
            self._metadata = metadata


def _text(content: Any) -> str:
    if not is_list(content):
        return word(content, "text") or _as_text(plain_or_text(content))
    return "".join(
        block if isinstance(block, str) else word(block, "text") or word(block, "refusal")
        for block in content
        if isinstance(block, str) or (word(block, "type") or "text") in _TEXT_BLOCKS
    )


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
