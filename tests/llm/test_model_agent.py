import json
import time

import pytest

from evalkit.agents.base import Request
from evalkit.agents.model import ModelAgent
from evalkit.errors import AgentFailed, AgentRefused, EvalkitError, ProviderUnavailable
from evalkit.response import ToolCall, Usage
from tests.support.model_server import Reply

pytestmark = pytest.mark.xdist_group("litellm")


@pytest.fixture
def call(bench, server):
    def call(agent=None, variant=None, spec=None, **fields):
        bench.configure(agent=server.spec(**agent or {}), models=[variant] if variant else [], **spec or {})
        row, agent = bench.row(**fields or {"input": "Hi"}), ModelAgent(bench.services)
        bench.run(agent.start([row]))
        return bench.run(agent.call(Request(row, row.input, variant, 0)))

    return call


def test_the_response(call, server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 10, "prompt_tokens_details": {"cached_tokens": 0}}
    server.script = Reply("Hello.", usage=usage, model="stand-in@main")
    response = call(spec={"prices": {"stand-in": {"input": 1, "output": 100}}})
    assert server.requests[0].body == {"model": "stand-in", "messages": [{"role": "user", "content": "Hi"}]}
    assert (response.output, response.tool_calls, response.finish_reason) == ("Hello.", [], "stop")
    assert (response.model, response.provider, response.usage) == (
        "stand-in@main",
        "openai",
        Usage(1000, 10, 0),
    )
    assert response.cost_usd == pytest.approx(0.002)
    assert response.seconds > 0


def test_what_is_not_reported_is_unknown(call, server):
    server.script = Reply("Hello.", usage=None)
    response = call({"model": "openai/gpt-4o"})
    assert (response.usage, response.cost_usd) == (None, None)


def test_prompts_as_text_or_files(call, server, bench):
    (bench.root / "system.md").write_text("You sell {{ product }}.\n")
    history = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]
    call(
        {"system": "system.md", "prompt": "Q: {{ input }}"},
        input="{{ 6*7 }}",
        product="tea",
        messages=history,
    )
    call({"system": "Be brief. " * 500}, input={"a": 1})
    system, asked = (
        {"role": "system", "content": "You sell tea."},
        {"role": "user", "content": "Q: {{ 6*7 }}"},
    )
    assert server.requests[0].messages == [system, *history, asked]
    assert [message["content"] for message in server.requests[1].messages] == ["Be brief. " * 500, '{"a": 1}']


@pytest.mark.parametrize(
    ("agent", "said"),
    [
        ({"system": "prompts/absent.md"}, "absent.md: cannot be read"),
        ({"prompt": "{{ topic }}"}, "row 'a'.*topic"),
        ({"prompt": "{{ input"}, "not closed"),
    ],
)
def test_a_bad_prompt_is_told_before_any_call(call, server, agent, said):
    with pytest.raises(EvalkitError, match=said):
        call(agent)
    assert not server.requests


def test_attachments(call, server, bench):
    files = {"a.PNG": b"\x89PNG", "b.csv": b"x,y", "c.pdf": b"%PDF", "d.zip": b"PK\xff"}
    for name, content in files.items():
        (bench.root / name).write_bytes(content)
    paths = [str(bench.root / name) for name in files]
    call(input="Look.", attachments=paths[:3])
    text, image, table, document = server.requests[0].messages[0]["content"]
    assert (text["text"], table["text"]) == ("Look.", "b.csv:\nx,y")
    assert image["image_url"]["url"] == "data:image/png;base64,iVBORw=="
    assert document["file"]["file_data"] == "data:application/pdf;base64,JVBERg=="
    with pytest.raises(EvalkitError, match=r"cannot be sent d\.zip"):
        call(input="Look.", attachments=paths)


def test_tools_and_variants(call, server):
    tools = [{"type": "function", "function": {"name": "refund", "parameters": {"type": "object"}}}]
    server.script = Reply(tool_calls=[("refund", {"order": 7})])
    response = call({"params": {"tools": tools}}, variant="openai/other")
    assert (response.output, response.tool_calls) == ("", [ToolCall("refund", {"order": 7})])
    assert (server.requests[0].body["tools"], server.requests[0].body["model"]) == (tools, "other")


def test_anthropics_cached_tokens_count_as_input(call, server):
    usage = {
        "input_tokens": 10,
        "output_tokens": 5,
        "cache_read_input_tokens": 100,
        "cache_creation_input_tokens": 20,
    }
    content = [{"type": "text", "text": "Hello."}]
    message = {
        "id": "m",
        "model": "claude-sonnet-5",
        "content": content,
        "stop_reason": "end_turn",
        "usage": usage,
    }
    server.script = Reply(raw=json.dumps(message).encode())
    response = call({"model": "anthropic/claude-sonnet-5"})
    assert (response.output, response.usage) == ("Hello.", Usage(130, 5, 100, 20))
    assert response.cost_usd > 0


@pytest.mark.parametrize(
    ("status", "error"),
    [(429, ProviderUnavailable), (503, ProviderUnavailable), (401, AgentRefused), (400, AgentFailed)],
)
def test_faults_are_left_to_the_runner(call, server, status, error):
    server.script = Reply(status=status, headers={"Retry-After": "3"})
    with pytest.raises(error) as raised:
        call()
    assert (type(raised.value), getattr(raised.value, "retry_after", 3), len(server.requests)) == (
        error,
        3,
        1,
    )


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (Reply("insufficient_quota", status=429), AgentRefused),
        (Reply("Your credit balance is too low.", status=400), AgentRefused),
        (Reply(status=402), AgentRefused),
        (Reply(raw=b"<html>Back soon</html>"), ProviderUnavailable),
        (Reply("Yes, but", finish_reason="error"), ProviderUnavailable),
    ],
)
def test_an_empty_account_or_a_broken_reply_is_not_the_prompts_fault(call, server, reply, error):
    server.script = reply
    with pytest.raises(error):
        call()


def test_a_refusal_is_the_answer(call, server):
    message = {"role": "assistant", "content": None, "refusal": "I cannot help with that."}
    server.script = Reply(
        raw=json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]}).encode()
    )
    assert call().output == "I cannot help with that."


def test_a_fallback_is_not_priced_or_named_as_the_first_choice(call, server):
    server.script = lambda request: Reply(status=503) if request.body["model"] == "stand-in" else "Hi"
    prices = {"openai/stand-in": {"input": 1, "output": 1}}
    response = call({"params": {"fallbacks": ["openai/spare"]}}, spec={"prices": prices})
    assert (response.model, response.provider, response.cost_usd) == ("spare", None, None)


def test_only_the_model_and_the_messages_are_sent(call, server):
    server.script = lambda request: Reply(status=400) if "temperature" in request.body else "Hi"
    assert call(input="Explain {{ 6*7 }} and ${HOME}").output == "Hi"
    asked = [{"role": "user", "content": "Explain {{ 6*7 }} and ${HOME}"}]
    assert [request.body for request in server.requests] == [{"model": "stand-in", "messages": asked}]


def test_the_agents_timeout(call, server):
    server.script = lambda request: time.sleep(5)
    with pytest.raises(AgentFailed, match=r"no reply within 0\.2 s"):
        call({"timeout": 0.2})
