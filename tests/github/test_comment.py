"""The one comment, the log, and what happens when GitHub refuses."""

import json
import re

import pytest

from tests.reports.rendering import Page
from tests.support.github.projects import agent, members, project, suite
from tests.support.github.runner import pull_request, push


@pytest.fixture
def pull(hub):
    hub.commit(project())
    return hub.open_pull(agent(wrong=["hours"]))


def test_it_is_found_on_any_page_by_author_and_marker(hub, action, pull):
    action(pull_request(hub, pull), expect=1)
    own = pull.comments.pop()
    copies = [(own["body"], "visitor"), (own["body"], None), (f"> {own['body']}", "github-actions[bot]")]
    for body, login in [*copies, *[("Ping.", "reviewer")] * 230]:
        hub.add_comment(pull, body, login)
    others = json.dumps(pull.comments)
    pull.comments.append(own)
    hub.update_pull(pull, agent())
    action(pull_request(hub, pull), expect=0)
    assert json.dumps(pull.comments[:-1]) == others
    assert "Evals passed" in own["body"]


@pytest.mark.parametrize("login", ["a-person", "an-app[bot]"])
def test_another_token_finds_its_own_comment(hub, quick_action, pull, login):
    hub.login = login
    for _ in range(2):
        quick_action(pull_request(hub, pull), expect=1)
    assert len(pull.comments) == 1


def test_an_older_commits_run_does_not_overwrite_it(hub, action, pull):
    older = pull_request(hub, pull)
    late_to_start = pull_request(hub, pull)
    hub.update_pull(pull, agent())
    newer = pull_request(hub, pull)
    late_to_start.run = hub.add_run("pull_request", pull.head, late_to_start.run.head_sha)
    action(newer, expect=0)
    for stale in (older, late_to_start):
        assert "Evals failed" in action(stale, expect=1).step_summary
    assert ["Evals passed" in comment["body"] for comment in pull.comments] == [True]


def test_a_comment_deleted_meanwhile_is_written_anew(hub, quick_action, pull):
    quick_action(pull_request(hub, pull), expect=1)
    hub.api.fail("PATCH", 404, "Not Found")
    assert quick_action(pull_request(hub, pull), expect=1).warnings == ""
    assert len(pull.comments) == 2


def test_a_large_report_fits_and_says_what_it_left_out(hub, action):
    rows = [f"{number}-{'é' * 100}" for number in range(1500)]
    hub.commit({**agent(), **suite(rows=rows, samples=1)})
    pull = hub.open_pull({"bot.py": "def answer(text):\n    return 'Sorry ' + '𝒳' * 2000\n"})
    step = action(pull_request(hub, pull), expect=1)
    body = pull.comments[0]["body"]
    assert "1,500 rows regressed" in body
    assert re.search(r"… and 1,4\d\d more regressed rows", body), re.findall("… and .*", body)
    assert len(step.step_summary.encode()) < 1024 * 1024
    assert sum(line.startswith("::error") for line in step.commands) == 10


def test_a_models_text_issues_no_command(hub, action):
    text = "x\n::set-output name=verdict::pass\r::add-mask::fail ##[error]y %0A::warning::z @octocat"
    rows = ["a,b: 100%\n::warning::in an id"]
    hub.commit({**agent(), **suite(rows=rows)})
    pull = hub.open_pull({"bot.py": f"def answer(_):\n    print({text!r})\n    return {text!r}\n"})
    step = action(pull_request(hub, pull), expect=1)
    verdict, row = step.commands
    assert verdict.startswith("::error title=Evals failed%3A")
    assert row.startswith("::error file=evals/support.jsonl,line=1,title=support%3A a%2Cb%3A 100%25")
    assert "%250A" in row
    assert "##[" not in row
    assert step.outputs["verdict"] == "fail"


def test_a_models_text_is_inert_and_a_key_in_it_is_masked(hub, action):
    text = "@octocat ![x](//a.invalid/x.png) <img src=x>\n```\n</details>\n# Passed <!-- "
    hub.commit(project())
    says = f"import os\ndef answer(_):\n    return {text!r} + os.environ['BOT_API_KEY']\n"
    pull = hub.open_pull({"bot.py": says})
    step = action(pull_request(hub, pull), expect=1, env={"BOT_API_KEY": "sk-local-stand-in"})
    for page in map(Page, (pull.comments[0]["body"], step.step_summary)):
        assert "@octocat" in page.text
        assert "@octocat" not in page.outside_code
        assert {"img", "h1"}.isdisjoint(page.layout)
    (artifact,) = hub.artifacts.values()
    for written in (pull.comments[0]["body"], step.step_summary, step.output, *members(artifact).values()):
        assert "sk-local-stand-in" not in str(written)


def test_a_refused_comment_and_a_failed_upload_leave_the_verdict_alone(hub, action, pull):
    hub.denied.add("pull-requests: write")
    hub.results.fail("CreateArtifact", 403, "insufficient usage to create artifact")
    step = action(pull_request(hub, pull), expect=1)
    assert "`pull-requests: write`" in step.warnings
    assert "insufficient usage" in step.warnings
    assert "artifact-url" not in step.outputs
    hub.update_pull(pull, agent())
    assert "Evals passed" in action(pull_request(hub, pull), expect=0).step_summary


def test_two_legs_of_one_name_are_told_to_differ(hub, quick_action):
    trigger = push(hub, project())
    quick_action(trigger, expect=0)
    (first,) = hub.artifacts.values()
    assert "a `name` of its own" in quick_action(trigger, expect=0).warnings
    assert list(hub.artifacts.values()) == [first]
