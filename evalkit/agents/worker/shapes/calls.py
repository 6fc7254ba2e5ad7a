"""One tool call, in any provider's or framework's words."""

from __future__ import annotations

import json
from typing import Any

from .values import field, first, known, plain, plain_or_text, word


def is_call(kind: str) -> bool:
    """By the `type` of a content block or of a Responses item."""
    return kind.endswith(("_call", "tool_use", "mcp_approval_request"))


def is_result(kind: str) -> bool:
    return kind.endswith(("tool_result", "_call_output"))


def call_id(item: Any) -> str:
    """Empty where there is none."""
    found = first(item, "call_id", "tool_call_id", "tool_use_id", "id")
    return "" if found is None else str(found)


def read_call(item: Any) -> dict[str, Any]:
    if isinstance(item, str):
        return {"name": item}
    kind = word(item, "type")
    inner = first(item, "function", "custom") or item
    name = word(inner, "name") or word(inner, "tool_name")
    if not name and kind.endswith("_call"):
        return _hosted_call(item, kind.removesuffix("_call"))
    if not name:
        raise ValueError("One of the agent's tool calls has no name. Give each as {name, arguments, result}.")
    arguments = first(inner, "arguments", "args", "input")
    free_text = kind in ("custom", "custom_tool_call")
    return known(
        name=name,
        arguments=plain_or_text(arguments) if free_text else _parsed(arguments),
        result=plain_or_text(
            first(item, "result", "output", "error") if kind != "invalid_tool_call" else None
        ),
    )


def _hosted_call(item: Any, name: str) -> dict[str, Any]:
    """A tool that OpenAI runs has no name or arguments as such: web_search_call, file_search_call, …"""
    arguments = first(item, "action", "operation", "arguments")
    if arguments is None:
        arguments = known(queries=field(item, "queries"), code=field(item, "code")) or None
    arguments = _parsed(arguments)
    return known(
        name=name,
        arguments=known(**arguments) if isinstance(arguments, dict) else arguments,
        result=plain_or_text(first(item, "results", "outputs")),
    )


def _parsed(arguments: Any) -> Any:
    """What a model wrote badly stays as its text: the call was still made."""
    if not isinstance(arguments, str):
        return plain_or_text(arguments)
    try:
        return plain(json.loads(arguments.strip() or "{}"))
    except (ValueError, RecursionError):
        return arguments
