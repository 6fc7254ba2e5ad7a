"""LangGraph and LangChain: a graph or a chain as the entrypoint, and the state that a graph returns."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .calls import call_id
from .values import field, fields_of, first, is_list, known, listed, word

_QUESTION_KEYS = ("input", "question", "query")
_OUTPUT_RECEIPT = "Returning structured response: "


def as_function(entry: Any) -> Callable[..., Any]:
    import asyncio

    keys = _state_keys(entry)

    async def invoke(question: Any, messages: list[Any]) -> Any:
        # A checkpointer needs a thread, and no sample may remember another.
        thread = os.urandom(16).hex()
        config = {"configurable": {"thread_id": thread}}
        if keys is None:
            return await entry.ainvoke(messages if hasattr(entry, "bind_tools") else question, config)
        state = _first_state(keys, question, messages, thread)
        if await _can_await(entry.checkpointer, config):
            state = await entry.ainvoke(state, config)
        else:
            state = await asyncio.to_thread(entry.invoke, state, config)
        if isinstance(state, dict) and is_list(state.get("messages")):
            # The history comes back too, and its answers and tool calls are not this sample's.
            new = [m for m in state["messages"] if not str(field(m, "id")).startswith(thread)]
            return {**state, "messages": new or [{"role": "assistant", "content": ""}]}
        return state

    return invoke


async def _can_await(checkpointer: Any, config: dict[str, Any]) -> bool:
    """SqliteSaver and PostgresSaver serve only `invoke`."""
    try:
        if hasattr(checkpointer, "aget_tuple"):
            await checkpointer.aget_tuple(config)
    except NotImplementedError:
        return False
    return True


def _state_keys(entry: Any) -> list[str] | None:
    """The keys that a StateGraph takes. None for other runnables."""
    builder = getattr(entry, "builder", None)
    return None if builder is None else list(builder.schemas[builder.input_schema])


def _first_state(keys: list[str], question: Any, messages: list[Any], thread: str) -> Any:
    if isinstance(question, dict) and question.keys() & keys:
        return question
    state = {key: question for key in _QUESTION_KEYS if key in keys}
    if "messages" in keys:
        state["messages"] = [{**message, "id": f"{thread}-{n}"} for n, message in enumerate(messages)]
    if not state and len(keys) > 1:
        raise TypeError(
            f"The graph takes {', '.join(keys)}. Make the row's input an object with those keys, "
            "or name a function that invokes the graph."
        )
    return state or {keys[0]: question}


def unwrap_graph_output(value: Any) -> Any:
    """With version="v2", the state and its interrupts come apart."""
    if type(value).__name__ != "GraphOutput":
        return value
    state = fields_of(value.value)
    if state is None:
        return value.value
    return {**state, "__interrupt__": value.interrupts} if value.interrupts else state


def is_graph_state(fields: Mapping[Any, Any]) -> bool:
    messages = fields.get("messages")
    return "__interrupt__" in fields or (
        isinstance(messages, list) and any(field(m, "additional_kwargs") is not None for m in messages)
    )


def as_mapping_form(state: Mapping[Any, Any]) -> dict[str, Any]:
    """A state's keys are the graph's own: its `steps` may be a plan, and its `model` a client."""
    kept = {
        name: value
        for name, value in state.items()
        if not (name == "steps" and not isinstance(value, int))
        and not (name in ("model", "provider") and not isinstance(value, str))
    }
    if state.get("structured_response") is not None:
        kept["messages"] = _without_output_call(listed(state, "messages"), state["structured_response"])
    interrupts = [first(each, "value") or each for each in listed(state, "__interrupt__")]
    return {
        "pending_approvals": interrupts,
        **kept,
        **known(output=first(state, "structured_response", "output")),
    }


def _without_output_call(messages: Sequence[Any], output: object) -> list[Any]:
    """Structured output may travel as a call of a tool that is named after its schema."""
    receipts = [
        m
        for m in messages
        if word(m, "type") == "tool"
        and (word(m, "name") == type(output).__name__ or word(m, "content").startswith(_OUTPUT_RECEIPT))
    ]
    ids = {call_id(receipt) for receipt in receipts} - {""}
    return [_without_calls(m, ids) for m in messages if call_id(m) not in ids]


def _without_calls(message: Any, ids: set[str]) -> Any:
    if not ids or not field(message, "tool_calls"):
        return message
    fields = dict(message)
    for name in ("tool_calls", "content"):
        if is_list(fields.get(name)):
            fields[name] = [each for each in fields[name] if call_id(each) not in ids]
    return fields
