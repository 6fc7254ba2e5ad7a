"""The main job: a push stores a baseline, and a pull request is judged against it."""

import json
import signal
import time

import pytest

from tests.support.github.projects import agent, members, project, suite, under
from tests.support.github.runner import ACTION, OWNER, pull_request, push


def test_push_then_failing_then_fixed_pull_request_keeps_one_comment(hub, action):
    pushed = push(hub, project())
    action(pushed, expect=0)
    (stored,) = hub.artifacts_of(pushed.run)
    assert stored.name == "evalkit"
    assert {"summary.json", "samples.jsonl", "junit.xml", "report.html"} <= members(stored).keys()

    pull = hub.open_pull(agent(wrong=["shipping"], version="v2"))
    trigger = pull_request(hub, pull)
    failing = action(trigger, expect=1)
    (comment,) = pull.comments
    link = f"http://github.localhost/acme/bot/actions/runs/{trigger.run.id}/artifacts/"
    link += str(hub.artifacts_of(trigger.run)[0].id)
    source = f"/blob/{trigger.sha}/evals/support.jsonl"
    for report in (comment["body"], failing.step_summary):
        for part in ("1 row regressed", pushed.sha[:7], "Right v1", "Sorry v2", link, source):
            assert part in report
    assert failing.outputs == {
        "verdict": "fail",
        "score": "0.75",
        "pass-rate": "0.75",
        "regressions": "1",
        "baseline": pushed.sha,
        "results": "evalkit-results",
        "junit": "evalkit-results/junit.xml",
        "report": "evalkit-results/report.html",
        "artifact-url": link,
    }
    assert failing.outputs.keys() == ACTION["outputs"].keys()
    assert any(line.startswith("::error file=evals/support.jsonl,line=2,") for line in failing.commands)
    assert {path.lstat().st_uid for path in failing.workspace.rglob("*")} == {OWNER}

    hub.update_pull(pull, agent(version="v3"))
    fixed = action(pull_request(hub, pull), expect=0)
    assert pull.comments == [comment]
    assert "Evals passed" in comment["body"]
    assert (fixed.outputs["verdict"], fixed.commands) == ("pass", [])


def test_working_directory_and_specs(hub, quick_action):
    files = under(
        "services/bot", {**project(), **suite("billing"), **suite("slow", assertions=[{"equals": "x"}])}
    )
    inputs = {"working_directory": "services/bot", "specs": "evals/support.eval.yaml, evals/b*.eval.yaml\n"}
    hub.commit(files)
    pull = hub.open_pull(under("services/bot", agent(wrong=["hours"])))
    step = quick_action(pull_request(hub, pull), expect=1, **inputs)
    assert [each["name"] for each in step.summary["suites"]] == ["support", "billing"]
    assert (step.workspace / step.outputs["junit"]).is_file()
    assert any("file=services/bot/evals/support.jsonl,line=4," in line for line in step.commands)


def test_a_run_that_cannot_start_still_reports(hub, action):
    hub.commit(project())
    pull = hub.open_pull(suite(sampels=2))
    step = action(pull_request(hub, pull), expect=2)
    assert step.outputs["verdict"] == "error"
    assert "samples" in step.step_summary
    assert "No verdict" in pull.comments[0]["body"]
    assert step.commands[0].startswith("::error file=evals/support.eval.yaml,line=")
    assert "Traceback" not in step.output
    assert not hub.artifacts


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("shard", "5/4"),
        ("samples", "0"),
        ("max_cost", "nan"),
        ("scores_only", "maybe"),
        ("without_secrets", "pass"),
        ("working_directory", ".."),
    ],
)
def test_a_bad_input_is_named(hub, quick_action, name, value):
    step = quick_action(push(hub, project()), expect=2, **{name: value})
    assert f"The input `{name.replace('_', '-')}` must be" in step.step_summary


def test_outside_a_job_it_says_so(hub, quick_action):
    step = quick_action(push(hub, project()), expect=2, env={"GITHUB_EVENT_PATH": None})
    assert "GITHUB_EVENT_PATH is not set" in step.step_summary
    assert step.outputs["verdict"] == "error"


def test_scores_only_stores_and_posts_no_text_and_is_a_baseline(hub, action):
    rows = {"evals/support.jsonl": json.dumps({"id": "one", "input": "private question"}) + "\n"}
    action(push(hub, {**project(), **rows, **agent(version="private answer")}), expect=0, scores_only="true")
    pull = hub.open_pull(agent(wrong=["private question"], version="private answer"))
    step = action(pull_request(hub, pull), expect=1, scores_only="True")
    assert step.suite["regressions"] == ["one"]
    stored = [
        content.decode() for artifact in hub.artifacts.values() for content in members(artifact).values()
    ]
    assert len(hub.artifacts) == 2
    for text in (*stored, step.output, step.step_summary, pull.comments[0]["body"]):
        assert "private question" not in text
        assert "private answer" not in text


def test_scores_only_posts_where_a_row_is_wrong_but_not_its_words(hub, quick_action):
    hub.commit(project(assertions=[{"cost_below": "{{ expected }}"}]))
    pull = hub.open_pull({"evals/support.jsonl": json.dumps({"input": "a", "expected": "private reference"})})
    step = quick_action(pull_request(hub, pull), expect=2, scores_only="true")
    assert "private reference" in step.stdout
    for posted in (step.step_summary, pull.comments[0]["body"], *step.commands):
        assert "evals/support.jsonl" in posted
        assert "private reference" not in posted


def test_a_killed_run_reports_no_verdict(hub, action):
    hub.commit(project())
    kills_evalkit = "import os\nevalkit = os.getppid()\ndef answer(_):\n    os.kill(evalkit, 9)\n"
    pull = hub.open_pull({**suite("new", concurrency=1), "bot.py": kills_evalkit})
    step = action(pull_request(hub, pull), expect=2, specs="evals/new.eval.yaml")
    assert step.outputs["verdict"] == "error"
    assert "SIGKILL" in pull.comments[0]["body"]


def test_a_cancelled_job_reports_no_verdict(hub, action):
    slow = "import pathlib, time\ndef answer(text):\n    pathlib.Path('asked').touch()\n    time.sleep(100)\n"
    trigger = push(hub, {**project(), "bot.py": slow})
    home = action.check_out(trigger.sha)
    with action.start(trigger, home) as process:
        while not (home / "workspace/asked").exists() and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    assert process.returncode == 2
    assert "No verdict" in (home / "file_commands/summary").read_text()
    assert (home / "workspace/evalkit-results/junit.xml").stat().st_uid == OWNER
