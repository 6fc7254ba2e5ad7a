"""Message lists, the mapping form, and clients' replies as raw JSON."""

import dataclasses
import decimal
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.agents.replies import read_value
from evalkit.errors import AgentFailed
from evalkit.response import Response, ToolCall, Usage
from tests.agents import provider_replies as raw
from tests.support.project import read_jsonl


def asks(*calls, content=None):
    listed = [{"id": id_, "type": "function", "function": {"name": n, "arguments": a}} for id_, n, a in calls]
    return {"role": "assistant", "content": content, "tool_calls": listed}


def gets(id_, content):
    return {"role": "tool", "tool_call_id": id_, "content": content}


def says(text):
    return {"role": "assistant", "content": text}


def test_openai_messages():
    response = read_value(
        [
            {"role": "developer", "content": "Be brief."},
            {"role": "user", "content": [{"type": "text", "text": "Hi"}, {"type": "image_url"}]},
            asks(("1", "find", '{"q": 1}'), ("2", "now", ""), ("3", "broken", '{"q":'), content="Wait."),
            gets("2", "noon"),
            gets("1", [{"type": "text", "text": "found"}]),
            says("Done."),
            {"role": "user", "content": "Thanks"},
        ]
    )
    assert response.output == "Done."
    assert response.tool_calls == [
        ToolCall("find", {"q": 1}, "found"),
        ToolCall("now", {}, "noon"),
        ToolCall("broken", '{"q":'),
    ]
    assert [m.role for m in response.messages] == "system user assistant tool tool assistant user".split()  # noqa: SIM905
    assert response.messages[1].content == "Hi"
    assert (response.steps, response.usage, response.model) == (2, None, None)


def test_anthropic_messages():
    use = {"type": "tool_use", "id": "t", "name": "find", "input": {"q": 1}}
    response = read_value(
        [
            says([{"type": "thinking", "thinking": "Hm."}, use]),
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": "found"}]},
            says([{"type": "text", "text": "It is "}, {"type": "text", "text": "here."}]),
        ]
    )
    assert response.output == "It is here."
    assert response.tool_calls == [ToolCall("find", {"q": 1}, "found")]
    assert [(m.role, m.content) for m in response.messages[:2]] == [("assistant", ""), ("tool", "found")]


def test_responses_items():
    response = read_value(
        [
            {"role": "user", "content": "Hi"},
            {"type": "reasoning", "summary": []},
            {"type": "function_call", "id": "item", "call_id": "c", "name": "find", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "c", "output": "found"},
            raw.output_message("Done."),
        ]
    )
    assert (response.output, response.tool_calls) == ("Done.", [ToolCall("find", {}, "found")])


def test_older_function_calls_and_custom_tools():
    response = read_value(
        [
            {**says(None), "function_call": {"name": "find", "arguments": "{}"}},
            {"role": "function", "name": "find", "content": "found"},
            {**says(None), "tool_calls": [{"type": "custom", "custom": {"name": "sql", "input": "1.10"}}]},
        ]
    )
    assert response.tool_calls == [ToolCall("find", {}, "found"), ToolCall("sql", "1.10")]
    assert response.output == ""


def test_a_transcript_without_calls_reports_none_and_text_reports_nothing():
    assert read_value([says("Hi")]) == Response(output="Hi", tool_calls=[], steps=1)
    assert read_value(says("Hi")) == Response(output="Hi", tool_calls=[])
    assert read_value(says(None)).output == read_value([says(None)]).output == ""
    assert read_value("Hi") == read_value({"output": "Hi"}) == Response(output="Hi")


@given(st.lists(st.lists(st.sampled_from("abc"), min_size=1, unique=True), min_size=1), st.randoms())
def test_each_result_joins_its_own_call_though_ids_repeat(turns, random):
    messages = []
    for turn, ids in enumerate(turns):
        messages.append(asks(*[(id_, f"{turn}{id_}", "{}") for id_ in ids]))
        messages += [gets(id_, f"{turn}{id_}") for id_ in random.sample(ids, len(ids))]
    calls = read_value(messages).tool_calls
    assert [call.result for call in calls] == [f"{t}{id_}" for t, ids in enumerate(turns) for id_ in ids]


def test_tau_bench_episodes(shared_data):
    for episode in read_jsonl(shared_data / "tau_airline_transcripts.jsonl"):
        results = [(m["name"], m["content"]) for m in episode["messages"] if m["role"] == "tool"]
        assert [(call.name, call.result) for call in read_value(episode["messages"]).tool_calls] == results


def test_the_mapping_form():
    given_back = {
        "cost_usd": 0,
        "model": "m",
        "provider": "p",
        "failovers": [],
        "steps": 2,
        "finish_reason": "stop",
        "pending_approvals": [{"tool": "pay"}],
        "context": ["passage"],
    }
    calls = ["bare", {"name": "a", "args": {"x": 1}, "result": b"\0"}, *asks(("1", "b", "{}"))["tool_calls"]]
    response = read_value({"output": {"a": 1}, "tool_calls": calls, "mine": object(), **given_back})
    assert response == Response(
        output={"a": 1},
        tool_calls=[ToolCall("bare"), ToolCall("a", {"x": 1}, "b'\\x00'"), ToolCall("b", {})],
        **given_back,
    )


def test_a_dataclass_can_be_the_mapping_form():
    result = dataclasses.make_dataclass("Result", ["output", "cost_usd"])("Hi", decimal.Decimal("0.25"))
    assert read_value(result) == Response(output="Hi", cost_usd=0.25)


def test_output_is_preferred_to_the_messages_text():
    response = read_value({"output": "Final", "messages": [asks(("1", "find", "{}")), says("Draft")]})
    assert (response.output, response.tool_calls) == ("Final", [ToolCall("find", {})])


def test_a_clients_reply_as_the_output_keeps_its_usage():
    response = read_value({"output": raw.chat("Hi"), "context": "passage"})
    assert (response.output, response.usage.input_tokens, response.context) == ("Hi", 100, "passage")


def test_a_langchain_executors_steps_are_tool_calls():
    steps = [({"tool": "find", "tool_input": {"q": 1}}, "found")]
    response = read_value({"input": "?", "output": "Hi", "intermediate_steps": steps})
    assert response.tool_calls == [ToolCall("find", {"q": 1}, "found")]


@pytest.mark.parametrize(
    ("usage", "expected"),
    [
        ({}, None),
        ({"total_tokens": 9}, None),
        ({"output_tokens": 0}, Usage(output_tokens=0)),
        ({"input_tokens": 9.0, "cache_read_tokens": 4}, Usage(9, None, 4)),
        (raw.CHAT_USAGE, Usage(100, 20, 60)),
        (raw.ANTHROPIC_USAGE, Usage(100, 20, 60, 30)),
        ({**raw.ANTHROPIC_USAGE, "prompt_tokens": 100}, Usage(100, 20, 60, 30)),
    ],
)
def test_usage_in_any_providers_words(usage, expected):
    assert read_value({"output": "Hi", "usage": usage}).usage == expected


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"cost_usd": "cheap"}, "cost_usd"),
        ({"cost_usd": -1}, "cost_usd"),
        ({"cost_usd": "nan"}, "cost_usd"),
        ({"steps": ["plan"]}, "steps"),
        ({"model": 5}, "model"),
        ({"failovers": "openai"}, "failovers"),
        ({"usage": 12}, "usage"),
        ({"usage": {"input_tokens": -1}}, "usage.input_tokens"),
        ({"usage": {"output_tokens": True}}, "usage.output_tokens"),
        ({"tool_calls": {"name": "a"}}, "Return a list"),
        ({"tool_calls": [{"arguments": {}}]}, "has no name"),
        ({"messages": [says("a"), {"role": "robot", "content": "b"}]}, "message 2 has no known role"),
    ],
)
def test_a_field_of_the_wrong_type_is_named(fields, cause):
    with pytest.raises(AgentFailed, match=cause):
        read_value({"output": "Hi", **fields})


def test_a_raw_chat_completion():
    assert read_value(raw.chat(None, [("find", {"q": 1})])) == Response(
        output="",
        tool_calls=[ToolCall("find", {"q": 1})],
        usage=Usage(100, 20, 60),
        model="served",
        finish_reason="tool_calls",
    )


@pytest.mark.parametrize("usage", [None, {"prompt_tokens": 0, "completion_tokens": 0}])
def test_missing_usage_is_not_free(usage):
    assert read_value({**raw.chat("Hi"), "usage": usage}).usage is None


def test_a_chat_refusal_a_search_and_a_gateways_cost():
    reply = {**raw.chat(None), "usage": {**raw.CHAT_USAGE, "cost": 0.5}}
    reply["choices"][0]["message"].update(refusal="No.", annotations=[{"type": "url_citation"}])
    response = read_value(reply)
    assert (response.output, response.tool_calls, response.cost_usd) == ("No.", [ToolCall("web_search")], 0.5)


def test_a_raw_responses_reply():
    items = [
        raw.WEB_SEARCH_CALL,
        {"type": "image_generation_call", "id": "i", "result": "aGk="},
        {"type": "mcp_call", "id": "m", "name": "lookup", "arguments": "{}", "output": "found"},
        {"type": "mcp_approval_request", "id": "a", "name": "pay", "arguments": '{"usd": 5}'},
        raw.output_message("Sunny."),
    ]
    assert read_value(raw.responses(items)) == Response(
        output="Sunny.",
        tool_calls=[
            ToolCall("web_search", {"type": "search", "query": "weather"}),
            ToolCall("image_generation"),
            ToolCall("lookup", {}, "found"),
        ],
        usage=Usage(100, 20, 60, 0),
        model="served",
        finish_reason="completed",
        pending_approvals=[{"name": "pay", "arguments": {"usd": 5}}],
    )


def test_an_unfinished_responses_reply():
    cut = {**raw.responses([]), "status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    assert read_value(cut).finish_reason == "max_output_tokens"
    with pytest.raises(AgentFailed, match=r"status failed\. It broke"):
        read_value({**raw.responses([]), "status": "failed", "error": {"message": "It broke"}})


def test_a_raw_anthropic_reply():
    response = read_value(raw.anthropic([*raw.ANTHROPIC_SEARCH, {"type": "text", "text": "Sunny."}]))
    (search,) = response.tool_calls
    assert (search.name, search.arguments) == ("web_search", {"query": "weather"})
    assert "Forecast" in json.dumps(search.result)
    assert (response.output, response.usage, response.model) == ("Sunny.", Usage(100, 20, 60, 30), "served")
