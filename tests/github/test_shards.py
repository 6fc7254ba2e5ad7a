"""Shards on a matrix, and results that the command line made."""

import shutil

import pytest

from tests.support.github.projects import agent, download, members, project
from tests.support.github.runner import pull_request, push

ROWS = [f"row-{number}" for number in range(40)]


def run_shards(action, trigger, indexes=(1, 2, 3, 4), count=4):
    return [action(trigger, shard=f"{index}/{count}") for index in indexes]


def join(hub, action, trigger, expect, **inputs):
    """As after actions/download-artifact with `pattern: evalkit-shard-*` and `path: shards`."""
    home = action.check_out(trigger.sha)
    download(hub.artifacts_of(trigger.run), home / "workspace/shards")
    return action(trigger, expect=expect, home=home, **{"results": "shards", **inputs})


def test_four_shards_equal_one_run_and_make_one_comment_and_baseline(hub, action):
    pushed = push(hub, project(rows=ROWS, wrong=["row-3"], gate={"min_score": 0.5}))
    run_shards(action, pushed)
    join(hub, action, pushed, expect=0)
    names = [artifact.name for artifact in hub.artifacts_of(pushed.run)]
    assert names == [*(f"evalkit-shard-{index}-of-4" for index in (1, 2, 3, 4)), "evalkit"]

    pull = hub.open_pull(agent(wrong=["row-3", "row-7", "row-20"]))
    trigger = pull_request(hub, pull)
    shards = run_shards(action, trigger)
    assert pull.comments == []
    assert not any("Running the base commit" in shard.output for shard in shards)
    joined = join(hub, action, trigger, expect=1, results="shards/*")
    assert len(pull.comments) == 1
    whole = action(pull_request(hub, pull), expect=1)
    for key in ("verdict", "score", "pass_rate", "regressions"):
        assert joined.suite[key] == whole.suite[key]
    assert {id: row["score"] for id, row in joined.rows.items()} == {
        id: row["score"] for id, row in whole.rows.items()
    }
    assert joined.outputs["regressions"] == "2"


@pytest.mark.parametrize("older_run", [False, True])
def test_each_shard_runs_its_part_of_the_base_commit(hub, quick_action, older_run):
    trigger = push(hub, project(rows=ROWS))
    if older_run:
        quick_action(trigger, expect=0)
    base = hub.commit(agent(wrong=["row-3"]))
    trigger = pull_request(hub, hub.open_pull({**project(rows=ROWS[1:], wrong=["row-3", "row-7"])}))
    run_shards(quick_action, trigger, (1, 2), count=2)
    joined = join(hub, quick_action, trigger, expect=1)
    assert (joined.suite["regressions"], joined.suite["removed"]) == (["row-7"], ["row-0"])
    assert joined.outputs["baseline"] == base


def test_more_shards_than_rows(hub, quick_action):
    hub.commit(project(rows=["only"]))
    trigger = pull_request(hub, hub.open_pull(agent(wrong=["only"])))
    assert sorted(step.code for step in run_shards(quick_action, trigger, (1, 2), count=2)) == [0, 1]
    assert join(hub, quick_action, trigger, expect=1).suite["regressions"] == ["only"]


def test_a_missing_or_repeated_shard_gives_no_verdict(hub, action):
    trigger = push(hub, project(rows=ROWS))
    assert "there is no run at shards" in join(hub, action, trigger, expect=2).step_summary
    run_shards(action, trigger, (1,), count=2)
    missing = join(hub, action, trigger, expect=2)
    assert "missing shard: 2/2" in missing.step_summary
    (first,) = (missing.workspace / "shards").iterdir()
    shutil.copytree(first, first.with_name("copy"))
    assert (
        "repeated shard: 1/2" in action(trigger, expect=2, home=missing.home, results="shards").step_summary
    )


def command_line(hub, action, trigger, *options, expect):
    arguments = ("run", "--baseline", "github", "--out", "evalkit-results", *options)
    return action(trigger, expect=expect, arguments=arguments, env={"GITHUB_TOKEN": hub.token})


def test_the_command_line_runs_and_the_action_publishes(hub, action):
    pushed = push(hub, project())
    made = command_line(hub, action, pushed, expect=0)
    action(pushed, expect=0, home=made.home, results="evalkit-results")
    pull = hub.open_pull(agent(wrong=["hours"], version="private"))
    trigger = pull_request(hub, pull)
    made = command_line(hub, action, trigger, expect=1)
    published = action(trigger, expect=1, home=made.home, results="evalkit-results", scores_only="true")
    assert (published.outputs["regressions"], published.outputs["baseline"]) == ("1", pushed.sha)
    assert "private" not in pull.comments[0]["body"]
    assert not any(b"private" in content for content in members(hub.artifacts_of(trigger.run)[0]).values())


def test_results_of_another_commit_are_not_published(hub, quick_action):
    old = push(hub, project())
    left_behind = quick_action(old, expect=0)
    trigger = pull_request(hub, hub.open_pull(agent(wrong=["hours"])))
    home = quick_action.check_out(trigger.sha)
    shutil.copytree(left_behind.folder, home / "workspace/evalkit-results")
    step = quick_action(trigger, expect=2, home=home, results="evalkit-results")
    assert f"a run of commit {old.sha[:7]}" in step.step_summary


def test_a_dry_run_is_not_published_as_a_verdict(hub, quick_action):
    trigger = push(hub, project())
    made = command_line(hub, quick_action, trigger, "--dry-run", expect=0)
    assert (
        "dry run" in quick_action(trigger, expect=2, home=made.home, results="evalkit-results").step_summary
    )


def test_the_command_lines_lookup_fails_loudly(hub, quick_action):
    hub.add_artifact("evalkit", b"no zip", push(hub, project()).run)
    trigger = pull_request(hub, hub.open_pull({"a": ""}))
    assert "cannot be read" in command_line(hub, quick_action, trigger, expect=2).stderr
    assert (
        "no GitHub token" in quick_action(trigger, expect=2, arguments=("run", "--baseline", "github")).stderr
    )
    hub.denied.add("actions: read")
    assert "`actions: read`" in command_line(hub, quick_action, trigger, expect=2).stderr
