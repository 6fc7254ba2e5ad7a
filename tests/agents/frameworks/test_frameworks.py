"""The real clients and frameworks, in their own environment, against a model server on loopback."""

import pytest

from evalkit.response import Response, ToolCall, Usage

pytestmark = pytest.mark.frameworks

CALL = 'call get_weather {"city": "Oslo"}'
SAY_JSON = 'say {"sky": "clear"}'
FORECAST = {"sky": "clear"}
REQUESTED = ToolCall("get_weather", {"city": "Oslo"})
EXECUTED = ToolCall("get_weather", {"city": "Oslo"}, "sunny in Oslo")
SERVED = "small-2031"


def row(via, question, **more):
    return {"via": via, "input": question, **more}


def gist(response):
    assert isinstance(response, Response), response
    usage = response.usage and (response.usage.input_tokens, response.usage.cache_read_tokens)
    return response.output, response.tool_calls, usage, response.model


def assert_searched(response):
    output, (search,), usage, _ = gist(response)
    assert (output, search.name, usage) == ("Sunny.", "web_search", (100, 60))
    assert search.arguments["query"] == "weather"


def test_the_openai_anthropic_and_litellm_clients(ask):
    requesting = [
        "chat",
        "chat.dump",
        "responses",
        "responses.dump",
        "anthropic",
        "anthropic.dump",
        "litellm",
    ]
    searching = ["responses", "responses.dump", "anthropic", "litellm.anthropic", "litellm.responses"]
    parsing = ["chat.parse", "responses.parse"]
    got = ask(
        "with_clients.py:answer",
        {
            **{f"call {via}": row(via, CALL) for via in requesting},
            **{f"search {via}": row(via, "search") for via in searching},
            **{via: row(via, SAY_JSON) for via in parsing},
            "message": row("chat.message", CALL),
            "unmetered": row("litellm", "say Hi", model="unmetered"),
            "stream": row("chat.stream", "say Hi"),
        },
    )
    for via in requesting:
        assert gist(got[f"call {via}"]) == ("", [REQUESTED], (100, 60), SERVED), via
    for via in searching:
        assert_searched(got[f"search {via}"])
    for via in parsing:
        assert gist(got[via]) == (FORECAST, [], (100, 60), SERVED)
    assert got["call anthropic"].usage == got["search litellm.anthropic"].usage == Usage(100, 20, 60, 30)
    assert got["search litellm.anthropic"].provider == "anthropic"
    assert gist(got["message"]) == ("", [REQUESTED], None, None)
    assert gist(got["unmetered"]) == ("Hi", [], None, "unmetered-2031")
    assert "Read the stream to its end" in got["stream"]


def test_the_agents_sdk(ask):
    got = ask(
        "with_agents_sdk.py:answer",
        {
            **{via: row(via, CALL) for via in ("tools", "chat", "approval")},
            "search": row("tools", "search"),
            "structured": row("structured", SAY_JSON),
            "handoff": row("handoff", "call transfer_to_expert {}"),
            "nested": row("nested", 'call consult {"input": "say Rain."}'),
            "unmetered": row("tools", CALL, model="unmetered"),
        },
    )
    assert gist(got["tools"]) == gist(got["chat"]) == ("Sunny.", [EXECUTED], (200, 120), "small")
    assert (got["tools"].steps, got["tools"].pending_approvals) == (2, [])
    assert_searched(got["search"])
    assert gist(got["structured"]) == (FORECAST, [], (100, 60), "small")
    assert gist(got["approval"]) == ("", [REQUESTED], (100, 60), "small")
    assert got["approval"].pending_approvals == [{"name": "get_weather", "arguments": {"city": "Oslo"}}]
    assert (got["handoff"].tool_calls[0].name, got["handoff"].model) == ("transfer_to_expert", "large")
    assert got["handoff"].usage_by_model == {"small": Usage(100, 20, 60), "large": Usage(100, 20, 60)}
    assert got["nested"].usage == Usage(300, 60, 180)
    assert got["unmetered"].usage is None


def test_pydantic_ai(ask):
    got = ask(
        "with_pydantic_ai.py:answer",
        {
            **{via: row(via, CALL) for via in ("tools", "approval")},
            "search": row("responses", "search"),
            "structured": row("structured", 'call final_result {"sky": "clear"}'),
            "fallback": row("fallback", "say Hi"),
            "unmetered": row("tools", CALL, model="unmetered"),
        },
    )
    assert gist(got["tools"]) == ("Sunny.", [EXECUTED], (200, 120), SERVED)
    assert (got["tools"].steps, got["tools"].provider, got["tools"].failovers) == (2, "openai", [])
    assert_searched(got["search"])
    assert gist(got["structured"]) == (FORECAST, [], (100, 60), SERVED)
    assert got["approval"].pending_approvals == [{"name": "get_weather", "arguments": {"city": "Oslo"}}]
    assert (got["fallback"].output, got["fallback"].failovers) == ("Hi", ["openai/gone"])
    assert got["unmetered"].usage is None


def test_langgraphs_results(ask):
    backends = ("responses", "standard_blocks", "anthropic")
    got = ask(
        "with_langchain.py:answer",
        {
            **{via: row(via, CALL) for via in ("tools", "approval", *backends)},
            **{f"{via} v2": row(via, CALL, version="v2") for via in ("tools", "approval")},
            **{f"search {via}": row(via, "search") for via in backends},
            "invalid": row("tools", "call get_weather {broken"),
            "structured": row("structured", 'call Forecast {"sky": "clear"}'),
            "unmetered": row("tools", CALL, model="unmetered"),
        },
    )
    for name in ("tools", "tools v2", *backends):
        assert gist(got[name]) == ("Sunny.", [EXECUTED], (200, 120), SERVED), name
        assert got[name].pending_approvals == []
    for via in backends:
        assert_searched(got[f"search {via}"])
    assert len(got["approval"].pending_approvals) == len(got["approval v2"].pending_approvals) == 1
    assert got["invalid"].tool_calls == [ToolCall("get_weather", "{broken")]
    assert gist(got["structured"]) == (FORECAST, [], (100, 60), SERVED)
    assert got["unmetered"].usage is None


def test_a_compiled_graph_is_an_entrypoint(ask):
    earlier = {"id": "old", "type": "function", "function": {"name": "get_time", "arguments": "{}"}}
    history = [
        {"role": "user", "content": "What time is it?"},
        {"role": "assistant", "content": None, "tool_calls": [earlier]},
        {"role": "tool", "tool_call_id": "old", "content": "noon"},
    ]
    got = ask(
        "with_langchain.py:graph",
        {
            "alone": {"input": CALL},
            "later": {"input": CALL, "messages": history},
            "turns": {"turns": [CALL, "say Bye"]},
        },
    )
    assert gist(got["alone"]) == gist(got["later"]) == ("Sunny.", [EXECUTED], (200, 120), SERVED)
    assert gist(got["turns"]) == ("Bye", [EXECUTED], (300, 180), SERVED)


def test_a_graph_with_a_state_of_its_own(ask):
    got = ask(
        "with_langchain.py:retrieval", {"text": {"input": "leave"}, "state": {"input": {"question": "leave"}}}
    )
    assert got["text"] == got["state"] == Response(output="On leave", context=["A passage."])


def test_a_chain_is_an_entrypoint(ask):
    got = ask("with_langchain.py:chain", {"a": {"input": "say Hi"}})
    assert gist(got["a"]) == ("Hi", [], (100, 60), SERVED)
