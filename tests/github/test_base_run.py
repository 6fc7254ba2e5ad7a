"""With no stored baseline, or a doubtful one, the base commit is run there and then."""

from pathlib import PurePath

import pytest

from tests.support.github.projects import ROWS, agent, project, suite, under
from tests.support.github.runner import merge_group, pull_request, push
from tests.support.model_server import ModelServer


def counting(version, wrong=()):
    """An agent that notes each call in the runner's temporary folder."""
    source = agent(wrong, version, imports="import os")["bot.py"]
    note = f"    open(os.environ['RUNNER_TEMP'] + '/calls', 'a').write('{version} ')\n"
    return {"bot.py": source.replace("    return", note + "    return")}


def calls(step, version):
    noted = step.home / "runner_temp/calls"
    return noted.read_text().split().count(version) if noted.exists() else 0


def test_first_use_on_a_server_without_artifacts(hub, action):
    base = hub.commit({**project(wrong=["refund"]), "python": PurePath("/usr/bin/python3")})
    pull = hub.open_pull(agent(wrong=["refund", "hours"]))
    step = action(pull_request(hub, pull), expect=1, env={"ACTIONS_RESULTS_URL": None})
    assert (step.suite["regressions"], step.outputs["baseline"]) == (["hours"], base)
    assert "Enterprise Server" in step.warnings
    assert {path.name for path in step.workspace.iterdir()} <= {
        *(".git", ".evalkit", "__pycache__", "bot.py", "evals", "evalkit-results", "python")
    }


def test_a_checkout_below_the_workspace(hub, action):
    hub.commit(under("bot", project(gate={"min_score": 0.5})))
    trigger = pull_request(hub, hub.open_pull(under("bot", agent(wrong=["hours"]))))
    home = action.check_out(trigger.sha, into="source")
    step = action(trigger, expect=1, home=home, working_directory="source/bot")
    assert step.suite["regressions"] == ["hours"]
    assert any(line.startswith("::error file=bot/evals/support.jsonl,line=4,") for line in step.commands)


def test_every_artifact_has_expired(hub, action):
    trigger = push(hub, project())
    hub.add_artifact("evalkit", b"", trigger.run, expired=True)
    assert action(push(hub, agent(wrong=["hours"])), expect=1).outputs["baseline"] == trigger.sha


def test_a_change_is_not_blamed_for_what_main_broke_since_the_stored_run(hub, action):
    action(push(hub, project()), expect=0)
    base = hub.commit(counting("base", wrong=["hours"]))
    pull = hub.open_pull(counting("change", wrong=["hours"]))
    step = action(pull_request(hub, pull), expect=0)
    assert step.outputs["baseline"] == base
    assert calls(step, "base") == len(ROWS) * 3
    assert calls(step, "change") == step.suite["calls"]["agent"]  # none was made twice
    assert "ancestor" not in pull.comments[0]["body"]


def test_a_real_regression_survives_the_second_look(hub, quick_action):
    quick_action(push(hub, project()), expect=0)
    ahead = hub.merge(hub.branches["main"], hub.open_pull({"a": ""}).head_sha)
    step = quick_action(merge_group(hub, hub.open_pull(agent(wrong=["hours"])), on=ahead), expect=1)
    assert (step.suite["regressions"], step.outputs["baseline"]) == (["hours"], ahead)


def test_the_ancestors_verdict_stands_when_the_base_cannot_be_fetched(hub, quick_action):
    quick_action(old := push(hub, project()), expect=0)
    hub.commit({"a": ""})
    hub.api.fail("/tarball/", 404, "Not Found")
    step = quick_action(pull_request(hub, hub.open_pull(agent(wrong=["hours"]))), expect=1)
    assert step.outputs["baseline"] == old.sha
    assert "could not be fetched" in step.step_summary


def test_a_base_that_cannot_be_fetched_is_not_no_baseline(hub, quick_action):
    hub.commit(project())
    hub.api.fail("/tarball/", 403, "Resource not accessible by integration")
    step = quick_action(pull_request(hub, hub.open_pull({"a": ""})), expect=2)
    assert "`contents: read`" in step.step_summary


def test_only_a_new_suite_has_nothing_to_compare_with(hub, action):
    action(push(hub, {**project(), **suite("billing"), **counting("base")}), specs="evals/support.eval.yaml")
    pull = hub.open_pull({**suite("fresh"), **counting("change")})
    step = action(pull_request(hub, pull), expect=0)
    compared = {each["name"]: each["compared"] for each in step.summary["suites"]}
    assert compared == {"billing": 4, "fresh": 0, "support": 4}
    assert calls(step, "base") == len(ROWS) * 3


def test_a_suite_that_errored_in_the_stored_run_is_run_again(hub, quick_action):
    quick_action(push(hub, {**project(), **suite("keyed", env=["BOT_KEY"])}), expect=2)
    step = quick_action(pull_request(hub, hub.open_pull({"a": ""})), expect=0, env={"BOT_KEY": "set by now"})
    assert [each["compared"] for each in step.summary["suites"]] == [4, 4]


@pytest.mark.parametrize(
    "broken",
    [
        {"bot.py": "import missing_module"},
        {"evals/support.eval.yaml": "agent: ["},
        {"evals/support.jsonl": "{"},
    ],
)
def test_a_base_that_no_longer_runs_does_not_block_its_repair(hub, quick_action, broken):
    hub.commit(
        {
            **project(),
            **suite("inline", agent={"recorded": "input"}, assertions=[{"not_empty": True}]),
            **broken,
        }
    )
    step = quick_action(pull_request(hub, hub.open_pull(project())), expect=0)
    assert [each["compared"] for each in step.summary["suites"]] == [4, 0]
    assert "gives no baseline for" in step.step_summary


def test_a_damaged_artifact_and_a_base_that_does_not_run_give_no_verdict(hub, quick_action):
    hub.add_artifact("evalkit", b"no zip", push(hub, {**project(), "bot.py": "raise SystemExit"}).run)
    assert "cannot be read" in quick_action(pull_request(hub, hub.open_pull(agent())), expect=2).step_summary


def test_a_mistake_in_the_change_shows_before_the_base_is_paid_for(hub, quick_action):
    hub.commit({**project(), **counting("base")})
    step = quick_action(pull_request(hub, hub.open_pull({"evals/support.jsonl": "{"})), expect=2)
    assert calls(step, "base") == 0


def test_renamed_moved_and_vanished_suites(hub, quick_action):
    hub.commit({**project(), **suite("moved"), **suite("gone")})
    moved = {"evals/moved.eval.yaml": None, "evals/moved.eval.yml": suite("moved")["evals/moved.eval.yaml"]}
    renamed = suite()["evals/support.eval.yaml"].replace("{", '{"name": "helpdesk",', 1)
    changes = {**moved, "evals/support.eval.yaml": renamed, "evals/gone.eval.yaml": None}
    step = quick_action(pull_request(hub, hub.open_pull(changes)), expect=0)
    assert {each["name"]: each["compared"] for each in step.summary["suites"]} == {"moved": 4, "helpdesk": 4}
    assert step.step_summary.count("vanished") == 1


def test_the_base_imports_its_own_code_whatever_pythonpath_says(hub, action):
    reader = "import os\nfrom answers import answer\nopen(os.environ['CREDENTIALS_FILE'])\n"
    hub.commit({**project(), "bot.py": reader, "src/answers.py": agent()["bot.py"]})
    trigger = pull_request(hub, hub.open_pull({"src/answers.py": agent(wrong=["hours"])["bot.py"]}))
    home = action.check_out(trigger.sha)
    (home / "workspace/from-a-step.json").write_text("{}")
    env = {"PYTHONPATH": "{workspace}/src", "CREDENTIALS_FILE": "{workspace}/from-a-step.json"}
    assert action(trigger, expect=1, home=home, env=env).suite["regressions"] == ["hours"]


def test_a_server_is_never_compared_with_itself(hub, quick_action):
    with ModelServer() as server:
        body = {"model": "m", "messages": [{"role": "user", "content": "{{ input }}"}]}
        http = {"url": f"{server.url}/chat/completions", "body": body, "output": "choices.0.message.content"}
        hub.commit(suite(agent={"http": http}, assertions=[{"contains": "never said"}]))
        step = quick_action(pull_request(hub, hub.open_pull({"a": ""})), expect=1)
    assert step.outputs["baseline"] == ""
    assert "would answer for both commits alike" in step.step_summary


def test_the_base_commits_run_counts_towards_max_cost(hub, quick_action):
    priced = "def answer(text):\n    return {'output': 'Right', 'cost_usd': 0.1}\n"
    hub.commit({**project(concurrency=1), "bot.py": priced})
    pull = hub.open_pull({"a": ""})
    quick_action(pull_request(hub, pull), expect=2, max_cost="2")
    quick_action(pull_request(hub, pull), expect=0, max_cost="3")
