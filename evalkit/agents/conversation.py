"""A row with `turns` or a simulated `user`: several calls of the agent, as one response."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, TypeVar

from msgspec.structs import astuple, replace

from evalkit.agents.base import Request
from evalkit.assertions.base import Services
from evalkit.assertions.graded.evidence import content_text, since_last_user
from evalkit.errors import AgentFailed
from evalkit.llm.simulated_user import next_message
from evalkit.response import Message, Response, Usage
from evalkit.runs.records import Spend
from evalkit.spec.suite import Row

Number = TypeVar("Number", int, float)


async def converse(
    ask: Callable[[Request], Awaitable[Response]], request: Request, spend: Spend, services: Services
) -> Response:
    """The row's own turns come first. Raises Undecided when the simulated user is down."""
    row = request.row
    history, script = _opening(row)
    transcript = [Message(message["role"], content_text(message.get("content"))) for message in history]
    responses: list[Response] = []
    while script or (row.user and len(responses) < row.user["max_turns"]):
        if script:
            said = script.pop(0)
        elif row.user:
            said = await next_message(row.user["goal"], transcript, bool(responses), spend, services)
            if said is None:
                break
        history = [*history, {"role": "user", "content": said}]
        try:
            response = await ask(replace(request, input=said, history=history))
        except AgentFailed as error:
            raise type(error)(f"On turn {len(responses) + 1}: {error}") from None
        responses.append(response)
        history = [*history, {"role": "assistant", "content": response.text}]
        transcript += [Message("user", content_text(said)), *_agents_part(response)]
    return _joined(responses, transcript, services)


def _opening(row: Row) -> tuple[list[Any], list[Any]]:
    """The messages that went before, and all that the row has the user say."""
    history = list(row.fields.get("messages") or ())
    script = [_content(turn) for turn in row.fields.get("turns") or ()]
    if row.fields.get("input") is not None:
        script.insert(0, row.fields["input"])
    elif history and history[-1]["role"] == "user":
        script.insert(0, history.pop().get("content"))
    return history, script


def _content(turn: Any) -> Any:
    is_message = isinstance(turn, dict) and turn.get("role") == "user" and "content" in turn
    return turn["content"] if is_message else turn


def _agents_part(response: Response) -> list[Message]:
    """Without the history, which an agent may hand back."""
    if response.messages is None:
        return [Message("assistant", response.text, response.tool_calls or [])]
    messages = [message for message in since_last_user(response.messages) if message.role != "system"]
    if response.text and not any(m.role == "assistant" and m.content == response.text for m in messages):
        messages.append(Message("assistant", response.text))
    return messages


def _joined(responses: list[Response], transcript: list[Message], services: Services) -> Response:
    """A total is known only if every turn reported its part. The rest is as the last turn left it."""
    models = {response.model for response in responses}
    contexts = [response.context for response in responses if response.context is not None]
    passages = [
        part for context in contexts for part in (context if isinstance(context, list) else [context])
    ]
    return replace(
        responses[-1],
        messages=transcript,
        tool_calls=_chained(response.tool_calls for response in responses),
        failovers=_chained(response.failovers for response in responses),
        usage=_usage([response.usage for response in responses]),
        usage_by_model=_usage_by_model(responses)
        if len(models) > 1 or any(response.usage_by_model for response in responses)
        else None,
        cost_usd=_total(map(services.prices.cost, responses)),
        steps=_total(response.steps for response in responses),
        seconds=_total(response.seconds for response in responses),
        context=passages if contexts else None,
    )


def _total(parts: Iterable[Number | None]) -> Number | None:
    listed = list(parts)
    return None if None in listed else sum(filter(None, listed))


def _chained(parts: Iterable[list[Any] | None]) -> list[Any] | None:
    """An agent that reports a list on some turns leaves it out when there is nothing to report."""
    reported = [part for part in parts if part is not None]
    return [item for part in reported for item in part] if reported else None


def _usage(usages: Sequence[Usage | None]) -> Usage | None:
    if None in usages:
        return None
    return Usage(*map(_total, zip(*map(astuple, filter(None, usages)), strict=True)))


def _usage_by_model(responses: list[Response]) -> dict[str, Usage]:
    parts: dict[str, list[Usage]] = {}
    for response in responses:
        by_model = response.usage_by_model or {response.model or "": response.usage or Usage()}
        for model, usage in by_model.items():
            parts.setdefault(model, []).append(usage)
    return {model: _usage(usages) or Usage() for model, usages in parts.items()}
