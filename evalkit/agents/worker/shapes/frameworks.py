"""The results of the OpenAI Agents SDK and of pydantic-ai."""

from __future__ import annotations

from typing import Any

from .calls import read_call
from .transcript import Transcript
from .usage import Usage, measured, spent
from .values import field, known, plain, word

_UNFINISHED = "The agent returned a streamed run that has not finished. Read its events, then return it."


def read_framework_result(result: Any) -> dict[str, Any] | None:
    """None for anything else."""
    if hasattr(result, "new_items") and hasattr(result, "final_output"):
        return _agents_sdk(result)
    if hasattr(result, "new_messages") and hasattr(result, "all_messages"):
        return _pydantic_ai(result)
    return None


def _agents_sdk(result: Any) -> dict[str, Any]:
    if field(result, "is_complete") is False:
        raise ValueError(_UNFINISHED)
    # An approval repeats its call, which is an item too.
    transcript = Transcript(item.raw_item for item in result.new_items if item.type != "tool_approval_item")
    agents = {id(item.raw_item): item.agent for item in result.new_items}
    model_calls = []
    for reply in result.raw_responses:
        agent = next((agents[id(item)] for item in reply.output if id(item) in agents), result.last_agent)
        # The SDK keeps only the model that was configured: a name, an object that has one, or None.
        model = word(agent, "model") or word(agent.model, "model") or None
        model_calls.append((model, measured(field(reply, "raw_usage")) or _without_zeros(reply.usage)))
    return {
        **transcript.response(),
        **known(output=plain(result.final_output)),
        **_with_delegates(spent(model_calls), result.context_wrapper.usage),
        "steps": len(model_calls),
        "pending_approvals": [read_call(item) for item in field(result, "interruptions") or ()],
    }


def _with_delegates(spend: dict[str, Any], whole_run: Any) -> dict[str, Any]:
    """Agents that ran as tools count only in the run's total, which does not name their models."""
    own, total = spend.get("usage"), _without_zeros(whole_run)
    if own and total and total["input_tokens"] > own.get("input_tokens", 0):
        return {**spend, "usage": total, "usage_by_model": {"": total}}
    return spend


def _without_zeros(usage: Any) -> Usage | None:
    """These frameworks cannot tell "nothing was cached" from "the provider did not say"."""
    counts = measured(usage)
    return counts and {name: n for name, n in counts.items() if n or not name.startswith("cache_")}


def _pydantic_ai(result: Any) -> dict[str, Any]:
    if not hasattr(result, "output"):
        raise ValueError("The agent returned a streamed run. Return the result of `run` or `run_sync`.")
    transcript = Transcript()
    replies = []
    for message in result.new_messages():
        if message.kind == "response":
            replies.append(message)
            transcript.say("assistant", "".join(p.content for p in message.parts if p.part_kind == "text"))
        for part in message.parts:
            _add_part(transcript, part)
    # Attempts that were given up on count only if they were billed. Older versions do not list them.
    attempts = [attempt for reply in replies for attempt in field(reply, "failed_attempts") or ()]
    billed = [*(attempt for attempt in attempts if attempt.usage), *replies]
    spend = spent([(each.model_name, _without_zeros(each.usage)) for each in billed])
    # Before version 2, `usage` was a method.
    spend = _with_delegates(spend, result.usage if hasattr(result.usage, "requests") else result.usage())
    last = replies[-1] if replies else None
    deferred = type(result.output).__name__ == "DeferredToolRequests"
    return {
        **transcript.response(),
        **spend,
        **known(
            output=None if deferred else plain(result.output),
            provider=field(last, "provider_name"),
            finish_reason=field(last, "finish_reason"),
            failovers=_failovers(attempts) if hasattr(last, "failed_attempts") else None,
            pending_approvals=[read_call(call) for call in result.output.approvals] if deferred else [],
        ),
    }


def _add_part(transcript: Transcript, part: Any) -> None:
    kind = part.part_kind
    # Structured output travels as a tool call, which older versions mark only by its name.
    by_name = "output" if word(part, "tool_name").startswith("final_result") else None
    if getattr(part, "tool_kind", by_name) == "output":
        return
    if kind in ("tool-call", "builtin-tool-call"):
        transcript.call({"name": part.tool_name, "args": part.args, "id": part.tool_call_id})
    elif kind == "builtin-tool-return":
        transcript.answer(part.tool_call_id, part.content)
    elif kind == "tool-return" or (kind == "retry-prompt" and part.tool_name):
        transcript.reply(part.tool_call_id, part.content)


def _failovers(attempts: list[Any]) -> list[str]:
    given_up = [attempt for attempt in attempts if attempt.kind == "fallback"]
    return list(dict.fromkeys("/".join(filter(None, (a.provider_name, a.model_name))) for a in given_up))
