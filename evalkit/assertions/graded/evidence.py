"""A sample as the sections of text that a judge reads."""

from collections.abc import Iterable
from typing import Any

from evalkit.agents.base import Request
from evalkit.response import Message, Response, ToolCall
from evalkit.spec.suite import Row
from evalkit.text import as_text


def content_text(content: Any) -> str:
    """A message's content. Of an image or a file, only its kind."""
    if isinstance(content, list) and content and all(_is_part(part) for part in content):
        return "\n".join(as_text(part["text"]) if "text" in part else f"[{part['type']}]" for part in content)
    return "" if content is None else as_text(content)


def question(row: Row, response: Response) -> dict[str, str]:
    """What the agent was asked. In a conversation, that is all but its last answer."""
    if (row.user or row.fields.get("turns")) and response.messages:
        goal = {"user_goal": row.user["goal"]} if row.user else {}
        return {**goal, "conversation": transcript_text(_before_answer(response))}
    messages = Request(row, row.input, None, 0).messages
    asked = messages.pop() if messages[-1].get("role") == "user" else {}
    sections = {
        "history": "\n".join(map(_written_message, messages)),
        "input": content_text(asked.get("content")),
    }
    return {name: text for name, text in sections.items() if text}


def conduct(row: Row, response: Response) -> dict[str, str]:
    """What the agent was asked, and what it said and did on the way to its answer."""
    sections = question(row, response)
    if "conversation" not in sections:
        messages = _before_answer(response)
        turns = sum(message.role == "user" for message in messages)
        asked = sum(message.get("role") == "user" for message in Request(row, row.input, None, 0).messages)
        # An agent may repeat what it was given. More turns than that are a recorded conversation.
        if transcript := transcript_text(messages if turns > asked else since_last_user(messages)):
            sections["transcript"] = transcript
    if response.tool_calls:
        sections["tool_calls"] = "\n".join(map(_call, response.tool_calls))
    return sections


def since_last_user(messages: list[Message]) -> list[Message]:
    start = max((n + 1 for n, message in enumerate(messages) if message.role == "user"), default=0)
    return messages[start:]


def _before_answer(response: Response) -> list[Message]:
    """Tools' results are left to the list of calls, where that has them."""
    listed = any(call.result is not None for call in response.tool_calls or ())
    messages = [message for message in response.messages or () if not (listed and message.role == "tool")]
    answered = messages and messages[-1].role == "assistant" and messages[-1].content == response.text
    return messages[:-1] if answered else messages


def transcript_text(messages: Iterable[Message]) -> str:
    lines = []
    for message in messages:
        if message.content:
            lines.append(_line(message.role, message.content))
        lines += [f"({message.role} calls {call.name})" for call in message.tool_calls]
    return "\n".join(lines)


def _written_message(message: dict[str, Any]) -> str:
    calls = f" {as_text(message['tool_calls'])}" if message.get("tool_calls") else ""
    return _line(message["role"], content_text(message.get("content")) + calls)


def _line(speaker: str, text: str) -> str:
    """Further lines are indented, so that no text can pass for another speaker's."""
    return f"{speaker}: " + text.replace("\n", "\n  ")


def _call(call: ToolCall) -> str:
    arguments = "" if call.arguments is None else as_text(call.arguments)
    result = "" if call.result is None else f" -> {as_text(call.result)}"
    return _line(call.name, f"({arguments}){result}")


def _is_part(part: Any) -> bool:
    kind = part.get("type") if isinstance(part, dict) else None
    return kind in (
        "text",
        "input_text",
        "image",
        "image_url",
        "input_image",
        "input_audio",
        "file",
        "document",
    )
