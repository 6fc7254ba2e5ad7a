"""One reply of the OpenAI, Anthropic or litellm client, as an object or as raw JSON."""

from __future__ import annotations

from typing import Any

from .outages import ReportedError, check_choice, check_reply
from .transcript import Transcript
from .usage import measured
from .values import field, is_list, known, listed, plain, word


def read_client_reply(reply: Any) -> dict[str, Any] | None:
    """None for anything else."""
    if word(reply, "object") == "response" and is_list(field(reply, "output")):
        return _responses(reply)
    check_reply(reply)
    choices = field(reply, "choices")
    if is_list(choices) and choices and word(field(choices[0], "message"), "role") == "assistant":
        return _chat(reply, choices[0])
    if word(reply, "object") == "chat.completion" or type(reply).__name__ == "ChatCompletion":
        raise ValueError("The agent's chat completion has no message in `choices`. Return one that has.")
    if word(reply, "role") == "assistant" and word(reply, "type") == "message" and word(reply, "model"):
        return _one_turn(
            reply, Transcript([reply]), word(reply, "stop_reason"), field(reply, "parsed_output")
        )
    return None


def _chat(reply: Any, choice: Any) -> dict[str, Any]:
    check_choice(choice)
    message = field(choice, "message")
    response = _one_turn(
        reply, Transcript([message]), word(choice, "finish_reason"), field(message, "parsed")
    )
    if not response["tool_calls"] and _cites_the_web(message):
        response["tool_calls"] = [{"name": "web_search"}]
    return {**response, **known(provider=_litellm_provider(field(reply, "_hidden_params")))}


def _litellm_provider(hidden: Any) -> str | None:
    prefix, slash, _ = word(hidden, "litellm_model_name").partition("/")
    return word(hidden, "custom_llm_provider") or (prefix if slash else None)


def _cites_the_web(message: Any) -> bool:
    """Chat's search models leave no other trace of the search."""
    return any(word(note, "type") == "url_citation" for note in listed(message, "annotations"))


def _responses(reply: Any) -> dict[str, Any]:
    if word(reply, "status") in ("failed", "cancelled", "queued", "in_progress"):
        error = field(reply, "error") or {"message": "Return one that has finished."}
        raise ReportedError(f"The agent's response has the status {word(reply, 'status')}.", error)
    transcript = Transcript(field(reply, "output"))
    reason = field(reply, "incomplete_details", "reason") or word(reply, "status")
    response = _one_turn(reply, transcript, reason, field(reply, "output_parsed"))
    return {**response, "pending_approvals": list(transcript.approvals.values())}


def _one_turn(reply: Any, transcript: Transcript, finish_reason: str, parsed: Any) -> dict[str, Any]:
    """The steps that led to this reply are unknown."""
    said = [message["content"] for message in transcript.messages if message["role"] == "assistant"]
    cost = field(reply, "usage", "cost")  # as gateways such as OpenRouter bill it
    return known(
        output="".join(said) if parsed is None else plain(parsed),
        tool_calls=transcript.calls,
        usage=measured(field(reply, "usage")),
        cost_usd=plain(cost, "usage.cost") if isinstance(cost, (int, float)) else None,
        model=word(reply, "model") or None,
        finish_reason=finish_reason or None,
    )
