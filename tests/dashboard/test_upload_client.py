"""`evalkit run` and `evalkit ping` towards a dashboard."""

import socket

import pytest

from tests.support.dashboard import new_key, stored_bytes
from tests.support.model_server import ModelServer, Reply, verdict

pytestmark = pytest.mark.xdist_group("upload-client")


@pytest.fixture
def sender(project, team):
    project.suite(rows=[{"id": "a", "input": "hello"}])
    project.env.update(EVALKIT_REPORT_URL=team.url + "/", EVALKIT_REPORT_KEY=team.keys["upload"])
    return project


def arrived(team, finished):
    return finished.summary["run"]["id"] in team.run_names(team.keys["read"])


def test_with_neither_variable_nothing_is_sent_or_said(sender, team):
    sender.env.update(EVALKIT_REPORT_URL="", EVALKIT_REPORT_KEY="")
    finished = sender.run()
    assert (finished.code, "dashboard" in finished.output) == (0, False)
    assert not arrived(team, finished)


def test_a_finished_run_is_sent(sender, team):
    finished = sender.run()
    assert finished.code == 0
    assert "dashboard" not in finished.output
    assert arrived(team, finished)
    assert not arrived(team, sender.run("--dry-run"))


@pytest.mark.parametrize("word", ["false", "False", "0"])
def test_without_samples_no_text_leaves_the_machine(sender, team, word):
    rows = [{"id": "a", "input": "confidential-question", "expected": "confidential-reference"}]
    sender.suite(
        "def answer(text):\n    return 'confidential-answer'\n",
        rows,
        assertions=[{"equals": "{{ expected }}"}],
    )
    sender.env["EVALKIT_REPORT_SAMPLES"] = word
    finished = sender.run()
    assert finished.code == 1
    assert arrived(team, finished)
    assert b"confidential" not in stored_bytes(team.project)
    assert "confidential-answer" in finished.read("samples.jsonl")


TALKATIVE = """
def answer(text):
    print("confidential print")
    if text.endswith("jam"):
        raise ValueError("confidential error")
    call = {"name": "find", "arguments": {"confidential": "confidential"}, "result": "confidential"}
    return {"output": "confidential answer", "tool_calls": [call], "context": "confidential"}
"""


@pytest.mark.parametrize(
    "reply",
    [
        verdict(2, "confidential reasoning"),
        Reply("confidential quotation", status=400),
        Reply("confidential quotation", status=401),
    ],
    ids=["judged", "undecided", "stopped"],
)
def test_without_samples_no_call_error_or_reasoning_is_sent(project, dashboard, reply):
    rows = [{"input": f"confidential {word}"} for word in ("jam", "fine")]
    with ModelServer(reply) as judge:
        project.suite(TALKATIVE, rows, assertions=[{"judge": "Apt."}], judge=judge.spec(), samples=1)
        project.env.update(EVALKIT_REPORT_URL=dashboard.url, EVALKIT_REPORT_KEY=new_key(project, "upload"))
        project.env["EVALKIT_REPORT_SAMPLES"] = "false"
        finished = project.run()
    assert dashboard.run_names() == [finished.summary["run"]["id"]]
    assert b"confidential" not in stored_bytes(project)


@pytest.mark.parametrize(
    ("variable", "value", "cause"),
    [
        ("EVALKIT_REPORT_KEY", "ek_upload_wrong", "unknown or revoked. Check EVALKIT_REPORT_KEY"),
        ("EVALKIT_REPORT_KEY", "", "EVALKIT_REPORT_KEY is not set"),
        ("EVALKIT_REPORT_URL", "", "EVALKIT_REPORT_URL is not set"),
        ("EVALKIT_REPORT_URL", "no-scheme", "must start with https://"),
        ("EVALKIT_REPORT_SAMPLES", "flase", "Set it to true or false"),
    ],
)
def test_a_bad_setting_is_a_warning_and_nothing_is_stored(sender, team, variable, value, cause):
    sender.env[variable] = value
    finished = sender.run()
    assert finished.code == 0
    assert cause in " ".join(finished.output.split())
    assert not arrived(team, finished)


def test_a_server_that_is_down_leaves_the_exit_code_alone(sender):
    sender.suite(assertions=[{"equals": "something else"}])
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        sender.env["EVALKIT_REPORT_URL"] = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        finished = sender.run()
    assert finished.code == 1
    assert "cannot be reached" in " ".join(finished.output.split())


def test_ping_checks_the_key(sender, team):
    accepted = sender.evalkit("ping")
    assert (accepted.code, "accepts uploads" in accepted.stdout) == (0, True)
    sender.env["EVALKIT_REPORT_KEY"] = team.keys["read"]
    refused = sender.evalkit("ping")
    assert (refused.code, "may not upload" in refused.stdout) == (2, True)
    assert team.keys["read"] not in refused.output
