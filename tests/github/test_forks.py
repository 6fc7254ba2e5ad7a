"""Runs that get no secrets and may not comment, and events that would give a fork too much."""

import json

import pytest

from tests.support.github.projects import agent, members, project, suite, zipped
from tests.support.github.runner import dispatch, pull_request, push, workflow_run

KEYED = suite("keyed", env=["BOT_API_KEY"])
JUDGED = suite("judged", judge={"model": "openai/judge"}, assertions=[{"judge": "Is it polite?"}])


def verdicts(step):
    return {each["name"]: each["verdict"] for each in step.summary["suites"]}


@pytest.mark.parametrize("origin", [{"fork": True, "head": "main"}, {"author": "dependabot[bot]"}], ids=str)
def test_suites_that_need_no_key_run(hub, action, origin):
    hub.commit({**project(), **KEYED, **JUDGED})
    pull = hub.open_pull({"a": ""}, **origin)
    step = action(pull_request(hub, pull), expect=2, env={"BOT_API_KEY": "", "OPENAI_API_KEY": ""})
    assert verdicts(step) == {"support": "pass", "keyed": "error", "judged": "error"}
    for reason in ("BOT_API_KEY", "OPENAI_API_KEY", "fork or Dependabot"):
        assert reason in step.step_summary
    assert "may not comment" in step.warnings
    step = action(pull_request(hub, pull), expect=0, without_secrets="skip")
    assert verdicts(step) == {"support": "pass", "keyed": "skipped", "judged": "skipped"}
    assert pull.comments == []


def test_skip_does_not_hide_a_key_that_the_repository_forgot(hub, quick_action):
    hub.commit({**agent(), **KEYED})
    quick_action(pull_request(hub, hub.open_pull({"a": ""})), expect=2, without_secrets="skip")


@pytest.fixture
def fork(hub):
    hub.commit(project())
    return hub.open_pull(agent(wrong=["hours"]), fork=True, head="main")


def test_a_workflow_run_job_posts_the_forks_report_from_its_records(hub, action, fork):
    same_branch_elsewhere = hub.open_pull({"a": ""}, head="topic")
    same_branch_elsewhere.head, same_branch_elsewhere.head_sha = "main", fork.head_sha
    trigger = pull_request(hub, fork)
    action(trigger, expect=1)
    files = members(hub.artifacts_of(trigger.run)[0])
    summary = json.loads(files["summary.json"])
    summary["run"]["url"] = summary["baseline"]["url"] = "https://elsewhere.invalid/"
    edited = {"comment.md": "Written by the fork", "summary.json": json.dumps(summary)}
    hub.add_artifact("evalkit", zipped({**files, **edited}), trigger.run)

    relayed = workflow_run(hub, trigger, "failure")
    empty = action.check_out(None)
    action(relayed, expect=0, home=empty)
    action(relayed, expect=0, home=empty)
    (comment,) = fork.comments
    assert "1 row regressed" in comment["body"]
    assert "A fork's own code produced these results" in comment["body"]
    assert "Written by the fork" not in comment["body"]
    assert "elsewhere.invalid" not in comment["body"]
    assert same_branch_elsewhere.comments == []


def test_the_workflow_run_job_with_nothing_good_to_post(hub, quick_action, fork):
    trigger = pull_request(hub, fork)
    assert "does not check" in quick_action(workflow_run(hub, trigger, "success"), expect=0).warnings
    assert fork.comments == []
    quick_action(workflow_run(hub, trigger, "failure"), expect=0)
    assert "left no results" in fork.comments[0]["body"]
    hub.add_artifact("evalkit", b"no zip", trigger.run)
    quick_action(workflow_run(hub, trigger, "success"), expect=0)
    assert "cannot be read" in fork.comments[0]["body"]
    hub.update_pull(fork, {"a": ""})
    assert "No open pull request" in quick_action(workflow_run(hub, trigger, "failure"), expect=0).output


@pytest.mark.parametrize("change", [suite(sampels=2), agent(wrong=["hours"])], ids=["error", "fail"])
def test_the_workflow_run_job_keeps_what_the_run_posted_itself(hub, quick_action, change):
    hub.commit(project())
    pull = hub.open_pull(change)
    quick_action(trigger := pull_request(hub, pull))
    posted = pull.comments[0]["body"]
    quick_action(workflow_run(hub, trigger, "failure"), expect=0)
    assert [comment["body"] for comment in pull.comments] == [posted]


def test_a_forks_code_does_not_run_under_pull_request_target(hub, action, fork):
    hub.update_pull(fork, agent(imports="open('imported', 'w')"))
    trigger = pull_request(hub, fork, event="pull_request_target")
    step = action(trigger, expect=2, home=action.check_out(fork.head_sha))
    assert "will not run a fork's code" in step.step_summary
    assert not (step.workspace / "imported").exists()


def test_events_that_would_check_other_code_than_the_change(hub, quick_action):
    hub.commit(project())
    pull = hub.open_pull(agent(wrong=["hours"]))
    trigger = pull_request(hub, pull, event="pull_request_target")
    assert "the checkout is the base branch" in quick_action(trigger, expect=2).step_summary
    for sha in (pull.head_sha, hub.merge(trigger.sha, pull.head_sha)):
        quick_action(trigger, expect=1, home=quick_action.check_out(sha))
    assert "issue_comment" in quick_action(dispatch(hub, event="issue_comment"), expect=2).step_summary


def test_neither_commits_agent_has_a_token(hub, action):
    dump = "import json, os\nprint(json.dumps({**os.environ}), file=open(os.environ['HOME'] + '/seen', 'a'))"
    hub.commit({**project(), **agent(imports=dump)})
    step = action(push(hub, {"a": ""}), expect=0, env={"GITHUB_TOKEN": hub.token, "ALIAS": hub.token})
    seen = (step.home / "home/seen").read_text()
    assert len({json.loads(line)["GITHUB_WORKSPACE"] for line in seen.splitlines()}) == 2
    for withheld in (hub.token, *hub.runtime_tokens, "GITHUB_OUTPUT", "GITHUB_ENV"):
        assert withheld not in seen
