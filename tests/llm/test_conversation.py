import pytest

from evalkit.agents.base import Request
from evalkit.agents.conversation import converse
from evalkit.errors import AgentFailed, Undecided
from evalkit.response import Message, Response, ToolCall, Usage
from tests.support.model_server import Reply

pytestmark = pytest.mark.xdist_group("litellm")

GOAL = {"goal": "Get a refund for order 7.", "max_turns": 3}


@pytest.fixture
def talk(bench):
    def talk(agent=lambda request: Response(f"Re: {request.input}"), **fields):
        async def ask(request):
            talk.requests.append(request)
            return agent(request)

        talk.requests, row = [], bench.row(**fields)
        return bench.run(converse(ask, Request(row, row.input, None, 0), bench.spend, bench.services))

    return talk


def lines(messages):
    return [f"{message.role}: {message.content}" for message in messages]


def test_each_turn_has_the_history_so_far(talk):
    response = talk(messages=[{"role": "system", "content": "Be kind."}], turns=["One", "Two"])
    assert [[message["content"] for message in request.messages] for request in talk.requests] == [
        ["Be kind.", "One"],
        ["Be kind.", "One", "Re: One", "Two"],
    ]
    assert response.output == "Re: Two"
    assert lines(response.messages[1:]) == [
        "user: One",
        "assistant: Re: One",
        "user: Two",
        "assistant: Re: Two",
    ]


@pytest.mark.parametrize("opening", [{"input": "Hi"}, {"messages": [{"role": "user", "content": "Hi"}]}])
def test_a_rows_own_question_opens_the_conversation(talk, opening):
    talk(**opening, turns=[{"role": "user", "content": "Two"}])
    assert [request.input for request in talk.requests] == ["Hi", "Two"]


def test_an_agent_that_hands_back_the_history_is_not_heard_twice(talk):
    def agent(request):
        call = ToolCall("look", {"for": request.input}, "found")
        own = [Message("assistant", "", [call]), Message("tool", "found"), Message("assistant", "Done")]
        return Response("Done", [*(Message(**message) for message in request.messages), *own], [call])

    response = talk(agent, turns=["One", "Two"])
    assert [message.role for message in response.messages] == ["user", "assistant", "tool", "assistant"] * 2
    assert [call.arguments["for"] for call in response.tool_calls] == ["One", "Two"]


def test_totals_are_summed_and_unknown_stays_unknown(talk):
    turns = {
        "a": Response(
            "A", usage=Usage(10, 1, 5), cost_usd=0.25, steps=1, seconds=1, model="x", context="one"
        ),
        "b": Response("B", usage=Usage(20, 2), cost_usd=0.5, steps=2, seconds=2, model="y", context=["two"]),
        "silent": Response("C", seconds=4),
    }
    known = talk(lambda request: turns[request.input], turns=["a", "b"])
    assert (known.usage, known.cost_usd, known.steps, known.seconds) == (Usage(30, 3), 0.75, 3, 3)
    assert (known.usage_by_model, known.context) == (
        {"x": Usage(10, 1, 5), "y": Usage(20, 2)},
        ["one", "two"],
    )
    unknown = talk(lambda request: turns[request.input], turns=["silent", "b"])
    assert (unknown.usage, unknown.cost_usd, unknown.steps, unknown.tool_calls) == (None, None, None, None)


def test_a_failure_names_its_turn(talk):
    def agent(request):
        if request.input == "Two":
            raise AgentFailed("KeyError")
        return Response("Fine")

    with pytest.raises(AgentFailed, match="On turn 2: KeyError"):
        talk(agent, turns=["One", "Two", "Three"])


def test_a_simulated_user_talks_until_done(talk, server, bench):
    server.script = ["<think>Be brief.</think>I want a refund.", "Order 7.", "Thanks! [DONE]"]
    response = talk(user={**GOAL, "max_turns": 9}, messages=[{"role": "system", "content": "Hidden rule."}])
    assert [request.input for request in talk.requests] == ["I want a refund.", "Order 7."]
    assert (response.output, bench.spend.judge_calls) == ("Re: Order 7.", 3)
    assert GOAL["goal"] in server.requests[2].text
    assert "assistant: Re: Order 7." in server.requests[2].text
    assert "Hidden rule." not in server.requests[2].text


def test_the_turn_limit_counts_the_rows_own_turns(talk, server):
    server.script = "And?"
    talk(user=GOAL, input="Hi")
    assert [request.input for request in talk.requests] == ["Hi", "And?", "And?"]
    assert len(server.requests) == 2


@pytest.mark.parametrize("reply", [Reply(status=503, headers={"Retry-After": "0"}), "[DONE]", ""])
def test_a_user_who_cannot_speak_is_not_the_agents_failure(talk, server, reply):
    server.script = reply
    with pytest.raises(Undecided, match="simulated user"):
        talk(user=GOAL)
