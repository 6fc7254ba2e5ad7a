"""An agent may hand back the history that it was given, whose answers and tool calls are not its own."""

from typing import Any

from evalkit.agents.base import Request
from evalkit.agents.replies import read_value
from evalkit.errors import AgentFailed
from evalkit.response import Message, Response


def without_history(response: Response, request: Request) -> Response:
    """Leaves the transcript from the latest input on, and only the calls and steps that follow it."""
    if not response.messages:
        return response
    given = _dialogue(_read(request.messages))
    earlier = [message for message in given if message.role == "assistant"]
    returned = _dialogue(response.messages)
    if not earlier or not _opens_with(returned, given):
        return response
    new = returned[len(given) :]
    answers = [message for message in new if message.role == "assistant"]
    if response.steps == len(earlier) + len(answers):
        response.steps = len(answers)
    names = [call.name for message in earlier for call in message.tool_calls]
    calls = response.tool_calls or []
    # Calls that the agent listed itself may leave out the history's.
    if len(calls) == len(names) + sum(len(message.tool_calls) for message in answers) > 0:
        response.tool_calls = calls[len(names) :]
    if not any(m.content for m in answers) and any(response.output == m.content for m in earlier):
        response.output = ""
    response.messages = returned[len(given) - 1 :] if given[-1].role == "user" else new
    return response


def _read(messages: list[Any]) -> list[Message]:
    if len(messages) < 2:
        return []
    try:
        return read_value({"messages": messages}).messages or []
    except AgentFailed:  # a row's own odd messages are no fault of the agent's
        return []


def _dialogue(messages: list[Message]) -> list[Message]:
    return [message for message in messages if message.role != "system"]


def _opens_with(returned: list[Message], given: list[Message]) -> bool:
    """The user's messages are not compared: an agent may add its retrieved passages to them."""
    return len(returned) >= len(given) and all(
        a.role == b.role and (a.role == "user" or a.content == b.content)
        for a, b in zip(returned, given, strict=False)
    )
