"""Tells the forms of an answer apart, and reads the mapping form."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .calls import read_call
from .clients import read_client_reply
from .frameworks import read_framework_result
from .graphs import as_mapping_form, is_graph_state, unwrap_graph_output
from .transcript import Transcript, is_message, is_transcript, role_of
from .usage import measured, read_usage
from .values import TOO_DEEP, field, fields_of, first, is_list, known, listed, plain, plain_or_text, word

_COPIED = ("cost_usd", "model", "provider", "failovers", "steps", "finish_reason", "seconds")
FIELDS = ("output", "messages", "tool_calls", "usage", "pending_approvals", "context", *_COPIED)


def read_result(value: Any) -> dict[str, Any]:
    if value is None:
        raise TypeError(
            "The agent returned nothing (None or null). Is a `return` missing? "
            "Return text, a JSON value, a list of messages, or a mapping with `output`."
        )
    try:
        return _read_form(unwrap_graph_output(value))
    except RecursionError:
        raise ValueError(TOO_DEEP) from None


def _read_form(value: Any) -> dict[str, Any]:
    response = _read_shape(value)
    if response is not None:
        return response
    fields = fields_of(value)
    if fields is not None and is_graph_state(fields):
        return _read_mapping(as_mapping_form(fields))
    if fields is not None and _is_mapping_form(fields):
        return _read_mapping(fields)
    return {"output": plain(value)}


def _read_shape(value: Any) -> dict[str, Any] | None:
    """Messages, or a client's or a framework's result."""
    if is_list(value):
        return Transcript(value).response() if is_transcript(value) else None
    response = read_framework_result(value) or read_client_reply(value)
    if response is None and role_of(value) == "assistant" and is_message(value):
        response = Transcript([value]).response()
        del response["steps"]  # one message does not tell how many came before it
    return response


def _is_mapping_form(fields: Mapping[Any, Any]) -> bool:
    """{"messages": 3} and {"messages": ["hi"]} are someone's own data."""
    messages = fields.get("messages")
    if "output" in fields or is_transcript(messages):
        return True
    return is_list(messages) and not messages and all(name in FIELDS for name in fields)


def _read_mapping(fields: Mapping[Any, Any]) -> dict[str, Any]:
    output = fields.get("output")
    response: dict[str, Any] = {}
    if fields.get("messages") is not None:
        response = Transcript(listed(fields, "messages")).response()
    if output is not None:
        inner = None if type(output) is str else _read_shape(output)
        response.update(inner or {"output": plain(output)})
    elif not response and not first(fields, "tool_calls", "pending_approvals", "finish_reason"):
        raise ValueError("The agent's `output` is None or null. Return its answer there.")
    if fields.get("tool_calls") is not None:
        response["tool_calls"] = [read_call(call) for call in listed(fields, "tool_calls")]
    elif _is_executor_steps(fields.get("intermediate_steps")):
        response["tool_calls"] = [_executor_call(*step) for step in fields["intermediate_steps"]]
    if fields.get("pending_approvals") is not None:
        response["pending_approvals"] = [plain_or_text(each) for each in listed(fields, "pending_approvals")]
    if fields.get("usage") is not None:
        response.pop("usage_by_model", None)
        response.update(known(usage=_usage(fields["usage"])))
    if fields.get("context") is not None:
        response["context"] = _context(fields["context"])
    for name in _COPIED:
        if fields.get(name) is not None:
            response[name] = plain(fields[name], name)
    return response


def _usage(usage: Any) -> dict[str, Any] | None:
    if isinstance(usage, (str, int, float, list)):
        raise TypeError("The agent's `usage` must be a mapping with input_tokens and output_tokens.")
    # Only the agent's own zeros are a report: a client's stand for a provider that said nothing.
    is_own = isinstance(usage, Mapping) and "prompt_tokens" not in usage
    return read_usage(usage) if is_own else measured(usage)


def _context(context: Any) -> Any:
    """Of LangChain's documents, the text."""
    if is_list(context):
        return [word(each, "page_content") or plain_or_text(each) for each in context]
    return plain_or_text(context)


def _is_executor_steps(steps: Any) -> bool:
    """LangChain's AgentExecutor returns pairs of an action and its result."""
    return is_list(steps) and all(
        is_list(step) and len(step) == 2 and word(step[0], "tool") for step in steps
    )


def _executor_call(action: Any, result: Any) -> dict[str, Any]:
    return read_call({"name": field(action, "tool"), "args": field(action, "tool_input"), "result": result})
