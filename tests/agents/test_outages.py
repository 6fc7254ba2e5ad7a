"""A provider's fault is not the agent's, however it is wrapped, and the agent's is not the provider's."""

import asyncio
import json
import socket
from http.client import IncompleteRead
from urllib.error import URLError

import pytest

from evalkit.agents.replies import read_value
from evalkit.agents.worker.failures import classify, describe, retry_after
from evalkit.errors import AgentFailed
from tests.agents.kinds import by_row, rows_named
from tests.support.model_server import ModelServer, Reply

CUT = {"choices": [{"message": {"role": "assistant", "content": "Yes, but"}, "finish_reason": "error"}]}
OUTAGES = {
    "gateway": {"error": {"message": "Provider returned error", "code": 502}, "user_id": "u"},
    "overloaded": {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}},
    "cut": CUT,
    "response": {
        "object": "response",
        "status": "failed",
        "output": [],
        "error": {"code": "server_error", "message": "It broke"},
    },
}
OWN_ANSWERS = {
    "missing": {"error": {"code": 404, "message": "No such order"}},
    "degraded": {"answer": "Try later.", "error": {"code": 503, "message": "Search is down"}},
}
FIRST_THEN_FINE = """
import json, pathlib, sys
def answer(name):
    asked = pathlib.Path(__file__).with_name(name)
    reply = "fine" if asked.exists() else json.loads(asked.with_name("replies.json").read_text())[name]
    asked.touch()
    return reply
if __name__ == "__main__":
    print(json.dumps(answer(json.load(sys.stdin)["input"])))
"""


def client_error(status=None, said="", **attributes):
    error = RuntimeError(said)
    vars(error).update(status_code=status, **attributes)
    return error


def while_handling(handled, error):
    error.__context__ = handled
    return error


def group(*members):
    return ExceptionGroup("All models failed", members)


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (group(client_error(503), client_error(429)), "unavailable"),
        (group(client_error(401), group(ConnectionResetError())), "unavailable"),
        (group(client_error(401), client_error(401)), "refused"),
        (group(client_error(503), KeyError("order")), "failed"),
        (client_error(200, body=OUTAGES["overloaded"]), "unavailable"),
        (client_error(body={"type": "server_error", "code": None}), "unavailable"),
        (client_error(body={"type": "invalid_request_error"}), "failed"),
        (ValueError(OUTAGES["gateway"]["error"]), "unavailable"),
        (client_error(429, "{'code': 'insufficient_quota'}"), "refused"),
        (client_error(400, "Your credit balance is too low"), "refused"),
        (client_error(400, "context_length_exceeded"), "failed"),
        (client_error(402, "Your card was declined"), "failed"),
        (URLError(socket.gaierror(-3, "Temporary failure")), "unavailable"),
        (IncompleteRead(b"{"), "unavailable"),
        (while_handling(client_error(503, "Overloaded"), ValueError("No answer: Overloaded")), "unavailable"),
        (while_handling(client_error(503, "Overloaded"), NameError("loger")), "failed"),
    ],
    ids=repr,
)
def test_whose_fault_it_is(error, kind):
    assert classify(error)[0] == kind


def test_a_sockets_time_out_is_not_the_agents_own_deadline():
    ours, theirs = socket.socketpair()
    ours.settimeout(0.001)
    with ours, theirs, ours.makefile() as stream, pytest.raises(TimeoutError) as silence:
        stream.read()
    with pytest.raises(TimeoutError) as deadline:
        asyncio.run(asyncio.wait_for(asyncio.sleep(60), 0.001))
    assert (classify(silence.value)[0], classify(deadline.value)[0]) == ("unavailable", "failed")


def test_a_group_gives_its_members_and_their_shortest_wait():
    error = group(*(client_error(429, f"Wait {n}", headers={"Retry-After": n}) for n in (9, 2)))
    assert classify(error) == ("unavailable", 2)
    assert "Wait 9" in describe(error)
    assert retry_after({"Retry-After": "Mon, 01 Jan 99999 00:00:00 GMT"}) is None


@pytest.mark.parametrize("prefix", ["", "async "])
def test_an_exception_whose_attributes_raise_fails_its_sample(project, prefix):
    odd = "class Odd(Exception):\n    def __getattr__(self, name):\n        raise KeyError(name)\n"
    project.suite(f"{odd}{prefix}def answer(text):\n    raise Odd()", samples=1)
    (sample,) = project.run(timeout=60).samples
    assert (sample["status"], sample["error"].split()[0]) == ("failed", "Odd")


@pytest.mark.parametrize("kind", ["python", "command", "http"])
def test_an_outage_inside_a_reply_is_retried_and_not_graded(project, kind):
    replies = OUTAGES | OWN_ANSWERS
    project.write("evals/replies.json", json.dumps(replies))
    project.write("evals/bot.py", FIRST_THEN_FINE)
    unsent = {name: Reply(raw=json.dumps(reply).encode()) for name, reply in replies.items()}
    with ModelServer(lambda request: unsent.pop(request.body["input"], "fine")) as server:
        agents = {"python": "bot.py:answer", "command": ["python3", "bot.py"], "http": {"url": server.url}}
        project.suite({kind: agents[kind]}, rows_named(*replies), samples=1)
        samples = by_row(project.run())
    outputs = {name: sample["response"]["output"] for name, sample in samples.items()}
    assert outputs == dict.fromkeys(OUTAGES, "fine") | OWN_ANSWERS


def test_an_outage_is_not_taken_for_a_wrong_path(project):
    with ModelServer([Reply(raw=json.dumps(OUTAGES["gateway"]).encode()), "fine"]) as server:
        project.suite({"http": {"url": server.url, "output": "choices.0.message.content"}}, samples=1)
        assert (project.run().code, len(server.requests)) == (0, 2)


@pytest.mark.parametrize("name", OUTAGES)
def test_a_recorded_outage_cannot_be_read(name):
    with pytest.raises(AgentFailed, match=r"provider|status failed"):
        read_value(OUTAGES[name])
