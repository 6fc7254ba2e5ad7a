import json
import threading

import pytest

from tests.agents.kinds import by_row, rows_named
from tests.support.model_server import ModelServer, Reply


def sends(value, **more):
    return Reply(raw=value if isinstance(value, bytes) else json.dumps(value).encode(), **more)


def test_the_default_body_is_what_a_command_gets(project):
    with ModelServer(sends({"output": "Hi", "cost_usd": 0.5})) as server:
        project.suite({"http": {"url": server.url}}, samples=1)
        response = by_row(project.run())["a"]["response"]
    (request,) = server.requests
    assert request.headers["content-type"] == "application/json"
    assert request.body == {
        "input": "hello",
        "messages": [{"role": "user", "content": "hello"}],
        "row": {"id": "a", "input": "hello"},
        "attachments": [],
        "model": None,
        "provider": None,
        "sample": 0,
    }
    assert (response["output"], response["cost_usd"]) == ("Hi", 0.5)
    assert response["seconds"] > 0


def test_variables_are_filled_in_the_url_and_headers_but_never_in_rows(project):
    text = 'Explain "{{ 6*7 }}" and ${HOME} and ${ACCESS}'
    with ModelServer("Hi") as server:
        project.env.update(BASE=server.url, ACCESS="open-sesame\n")
        http = {
            "url": "${BASE}/ask?v=1",
            "headers": {"Authorization": "Bearer ${ACCESS}"},
            "body": {
                "q": "{{ input }}",
                "car": "{{ model }}",
                "n": "{{ seats }}",
                "as": "{{ id }}-{{ sample }}",
            },
        }
        project.suite({"http": http}, [{"id": "a", "input": text, "model": "T", "seats": [2]}], samples=1)
        assert project.run().code == 0
    (request,) = server.requests
    assert (request.path, request.headers["authorization"]) == ("/v1/ask?v=1", "Bearer open-sesame")
    assert request.body == {"q": text, "car": "T", "n": [2], "as": "a-0"}


def test_an_openai_compatible_endpoint_needs_no_paths_and_carries_variants(project):
    with ModelServer(Reply("Hi", tool_calls=[("find", {"q": 1})])) as server:
        body = {"model": "{{ model or 'usual' }}", "messages": "{{ messages }}"}
        project.suite({"http": {"url": server.url, "body": body}}, samples=1, models=["default", "acme/big"])
        responses = {sample["variant"]: sample["response"] for sample in project.run().samples}
    assert {name: each["model"] for name, each in responses.items()} == {
        "default": "usual",
        "acme/big": "big",
    }
    assert responses["default"]["tool_calls"] == [{"name": "find", "arguments": {"q": 1}}]
    assert responses["default"]["usage"] == {"input_tokens": 100, "output_tokens": 20}


def test_paths_pick_the_parts_of_a_reply(project):
    replies = {
        "whole": {"data": [{"text": "Hi"}], "meta": {"in": 7, "tools": [{"name": "find"}], "llm": "m"}},
        "bare": {"data": [{"text": "Hi"}]},
        "other": {"detail": "Nothing here"},
    }
    paths = {"usage.input_tokens": "meta.in", "tool_calls": "meta.tools", "model": "meta.llm"}
    with ModelServer(lambda request: sends(replies[request.body["input"]])) as server:
        http = {"url": server.url, "output": "data.0.text", "paths": paths}
        project.suite({"http": http}, rows_named(*replies), samples=1)
        samples = by_row(project.run())
    whole = samples["whole"]["response"]
    assert (whole["output"], whole["model"], whole["usage"]) == ("Hi", "m", {"input_tokens": 7})
    assert whole["tool_calls"] == [{"name": "find"}]
    assert samples["bare"]["response"].keys() == {"output", "seconds"}
    assert "no 'data.0.text'" in samples["other"]["error"]
    assert "Nothing here" in samples["other"]["error"]


def test_paths_without_output_add_to_the_whole_reply(project):
    replies = {
        "mapping": {"output": "Hi", "steps": 2, "docs": ["d"]},
        "structured": {"team": "x", "docs": ["d"]},
    }
    with ModelServer(lambda request: sends(replies[request.body["input"]])) as server:
        project.suite({"http": {"url": server.url, "paths": {"context": "docs"}}}, rows_named(*replies))
        mapping, structured = (by_row(project.run("--samples", "1"))[name]["response"] for name in replies)
    assert (mapping["output"], mapping["steps"], mapping["context"]) == ("Hi", 2, ["d"])
    assert (structured["output"], structured["context"]) == (replies["structured"], ["d"])


def test_text_stays_as_typed_in_its_charset(project):
    replies = {
        "1.10": sends(b"1.10"),
        "00420": sends(b"00420"),
        "café": sends(b"caf\xe9", headers={"Content-Type": "text/plain; charset=latin-1"}),
    }
    with ModelServer(lambda request: replies[request.body["input"]]) as server:
        project.suite({"http": {"url": server.url}}, rows_named(*replies), samples=1)
        samples = by_row(project.run())
    assert [samples[text]["response"]["output"] for text in replies] == list(replies)


def test_samples_run_side_by_side_and_share_no_cookie(project):
    together = threading.Barrier(120, timeout=60)

    def script(request):
        if request.number < together.parties:
            together.wait()
        return Reply("Hi", headers={"Set-Cookie": "session=1"})

    with ModelServer(script) as server:
        url = server.url.replace("127.0.0.1", "localhost")
        project.suite({"http": {"url": url}}, rows_named(*map(str, range(130))), samples=1, concurrency=120)
        assert project.run().code == 0
    assert server.most_in_flight == 120
    assert not any("cookie" in request.headers for request in server.requests)


def test_a_configured_proxy_is_used(project):
    with ModelServer("Hi") as proxy:
        project.env.update(http_proxy=proxy.url.removesuffix("/v1"), no_proxy="")
        url = proxy.url.replace(
            "127.0.0.1", "[::ffff:127.0.0.1]"
        )  # the same server, by a name that is proxied
        project.suite({"http": {"url": url}}, samples=1)
        assert project.run().code == 0
    (request,) = proxy.requests
    assert request.path.startswith("http://[")


@pytest.mark.parametrize(
    ("http", "spec", "cause"),
    [
        ({"headers": {"x-key": "${UNSET_NAME}"}}, {}, "UNSET_NAME is not set"),
        ({"headers": {"x-key": "${EMPTY}"}}, {}, "EMPTY is not set"),
        ({"headers": {"x-key": "${TWO_LINES}"}}, {}, "line break"),
        ({"headers": {"x-key": "${KEY:-none}"}}, {}, "only ${NAME}"),
        ({"headers": {"x key": "1"}}, {}, "name of a header"),
        ({"headers": {"x-row": "{{ id }}"}}, {}, "belong in `body`"),
        ({"url": "localhost/ask"}, {}, "is not a URL"),
        ({"url": "http://127.0.0.1:port/"}, {}, "is not a URL"),
        ({"body": {"q": "{{ input }}", "plan": "{{ plan }}"}}, {}, "row 'b'"),
        ({"body": {"q": "{{ input"}}, {}, "not closed"),
        ({"body": {"q": "${input}"}}, {}, "same for every row"),
        ({"body": {"q": "{{ input }}"}}, {"models": ["default", "acme/big"]}, "variants"),
        ({"body": {"q": "{{ input }}"}}, {"models": ["acme/big"]}, "variants"),
        ({"body": {"q": "{{ input }}", "m": "{{ model }}"}}, {"models": ["a/big", "b/big"]}, "variants"),
        ({"paths": {"toolcalls": "x"}}, {}, "Did you mean 'tool_calls'?"),
    ],
)
def test_a_bad_spec_is_an_error_before_any_call(project, http, spec, cause):
    project.env.update(EMPTY="", TWO_LINES="a\nx-other: b")
    rows = [{"id": "a", "input": "one", "plan": "pro"}, {"id": "b", "input": "two"}]
    with ModelServer("Hi") as server:
        project.suite({"http": {"url": server.url, **http}}, rows, **spec)
        finished = project.run()
    assert (finished.code, server.requests) == (2, [])
    assert "evals/demo.eval.yaml:" in finished.stderr
    assert cause in finished.stderr
