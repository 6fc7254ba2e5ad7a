"""Which stored run a change is compared with."""

import json

import pytest

from tests.support.github.projects import agent, members, project, zipped
from tests.support.github.runner import dispatch, merge_group, pull_request, push
from tests.support.github.state import FORK


def stored(hub, action, changes=None, **options):
    """Pushes, and runs the action for that push."""
    trigger = push(hub, changes, **options)
    action(trigger)
    (artifact,) = hub.artifacts_of(trigger.run)
    return artifact


def copy_for(hub, artifact, run, **fields):
    """As if `run` had made it."""
    files = members(artifact)
    files["run.json"] = files["run.json"].replace(artifact.run.head_sha.encode(), run.head_sha.encode())
    return hub.add_artifact("evalkit", zipped(files), run, **fields)


def compared_with(step):
    return step.outputs["baseline"], "Running the base commit" in step.output


def test_the_merge_parent_wins_over_a_lagging_payload_and_a_newer_main(hub, action):
    stored(hub, action, project())
    pull = hub.open_pull({"README.md": "words"})
    parent = stored(hub, action, agent(wrong=["hours"]))  # failed, and stored all the same
    trigger = pull_request(hub, pull)
    hub.add_artifact("evalkit", b"newer", push(hub, agent()).run)
    assert compared_with(action(trigger, expect=0)) == (parent.run.head_sha, False)


def test_queue_push_and_dispatch(hub, action):
    first = stored(hub, action, project()).run.head_sha
    pull = hub.open_pull(agent(wrong=["hours"]))
    assert compared_with(action(merge_group(hub, pull), expect=1)) == (first, False)
    assert pull.comments == []
    second = push(hub, agent(version="v2"))
    assert compared_with(action(second, expect=0)) == (first, False)
    assert compared_with(action(dispatch(hub), expect=0)) == (second.sha, False)
    assert compared_with(action(dispatch(hub, pull.head), expect=1)) == (first, False)


def test_another_base_branch(hub, action):
    cut = stored(hub, action, project()).run.head_sha
    hub.branches["release/1.x"] = cut
    early = hub.open_pull({"a": ""}, base="release/1.x")
    assert compared_with(action(pull_request(hub, early), expect=0)) == (cut, False)
    release = stored(hub, action, agent(wrong=["hours"]), branch="release/1.x").run.head_sha
    hub.add_artifact("evalkit", b"newer", push(hub, {"b": ""}).run)
    late = hub.open_pull({"c": ""}, base="release/1.x")
    assert compared_with(action(pull_request(hub, late), expect=0)) == (release, False)


def test_a_new_branch_and_a_forced_push_sit_on_their_ancestor(hub, quick_action):
    main = stored(hub, quick_action, project()).run.head_sha
    assert compared_with(quick_action(push(hub, {"a": ""}, branch="topic"))) == (main, False)
    assert compared_with(quick_action(push(hub, {"b": ""}, forced=True, before="d" * 40))) == (main, False)


def test_a_checkout_of_the_head_is_compared_with_the_merge_base(hub, quick_action):
    fork_point = stored(hub, quick_action, project(wrong=["hours"])).run.head_sha
    pull = hub.open_pull({"a": ""})
    stored(hub, quick_action, agent())
    step = quick_action(pull_request(hub, pull), expect=0, home=quick_action.check_out(pull.head_sha))
    assert compared_with(step) == (fork_point, False)


def test_a_checkout_that_lacks_the_change_gives_no_verdict(hub, quick_action):
    main = hub.commit(project())
    trigger = pull_request(hub, hub.open_pull(agent(wrong=["hours"])))
    step = quick_action(trigger, expect=2, home=quick_action.check_out(main))
    assert "would not be checked" in step.step_summary


def test_a_newer_test_merge_and_a_commit_made_by_an_earlier_step(hub, quick_action):
    first = hub.commit(project())
    pull = hub.open_pull(agent(wrong=["hours"]))
    trigger = pull_request(hub, pull)
    second = hub.commit({"a": ""})
    home = quick_action.check_out(hub.merge(second, pull.head_sha))
    assert quick_action(trigger, expect=1, home=home).outputs["baseline"] == second
    home = quick_action.check_out(trigger.sha)
    (home / "workspace/.git/HEAD").write_text("c" * 40)
    assert quick_action(trigger, expect=1, home=home).outputs["baseline"] == first


def test_a_manual_run_that_checked_out_other_code_is_no_baseline(hub, quick_action):
    main = hub.commit(project())
    pull = hub.open_pull(agent(wrong=["hours"]))
    quick_action(dispatch(hub), expect=1, home=quick_action.check_out(pull.head_sha))
    assert compared_with(quick_action(pull_request(hub, pull), expect=1)) == (main, True)


def test_a_baseline_workflow_that_has_never_run(hub, quick_action):
    main = hub.commit(project())
    step = quick_action(pull_request(hub, hub.open_pull({"a": ""})), expect=0, baseline_workflow="new.yml")
    assert compared_with(step) == (main, True)
    hub.api.fail("/actions/", 404, "Not Found")  # a private repository's refusal
    assert "`actions: read`" in quick_action(push(hub, {"b": ""}), expect=2).step_summary


def test_names_and_workflows_keep_their_own_baselines_and_comments(hub, action):
    reads_model = "import os\ndef answer(text):\n    return 'Right ' + os.environ['MODEL']\n"
    trigger = push(hub, {**project(), "bot.py": reads_model})
    for leg in ("openai/small", "openai/large"):
        action(trigger, expect=0, name=leg, env={"MODEL": leg})
    other = dispatch(hub)
    other.run.workflow = "nightly.yml"
    action(other, expect=0, name="openai/small", env={"MODEL": "nightly"})
    pull = hub.open_pull(agent(wrong=["hours"]))
    trigger = pull_request(hub, pull)
    for leg in ("openai/small", "openai/large"):
        assert f"Right {leg}" in action(trigger, expect=1, name=leg).step_summary
    trigger = pull_request(hub, pull, workflow="second.yml")
    step = action(trigger, expect=1, name="openai/small", baseline_workflow="nightly.yml")
    assert "Right nightly" in step.step_summary
    assert len(pull.comments) == 3


def test_untrusted_runs_of_the_same_commit_are_never_downloaded(hub, action):
    trusted = stored(hub, action, project())
    others = [
        hub.add_run("pull_request", "main", head_repository=FORK),
        hub.add_run("push", "main", head_repository=FORK),
        hub.add_run("pull_request", "main"),
        hub.add_run("workflow_run", "main"),
        hub.add_run("issue_comment", "main"),
        hub.add_run("push", "topic", trusted.run.head_sha),
        hub.add_run("push", "main", workflow="other.yml"),
    ]
    for run in others:
        hub.add_artifact("evalkit", trusted.content, run)
    hub.api.requests.clear()
    action(pull_request(hub, hub.open_pull(agent(wrong=["hours"]))), expect=1)
    downloads = [request.path for request in hub.api.requests if request.path.endswith("/zip")]
    assert downloads == [f"/repos/acme/bot/actions/artifacts/{trusted.id}/zip"]


def test_a_job_run_again_replaces_its_artifact_and_the_highest_id_counts(hub, action):
    trigger = push(hub, project())
    action(trigger, expect=0)
    (first,) = hub.artifacts_of(trigger.run)
    trigger.run.attempt = 2
    assert action(trigger, expect=0).warnings == ""
    (second,) = hub.artifacts_of(trigger.run)
    assert second.id > first.id
    first.content, hub.artifacts[first.id] = b"left by a partial re-run", first
    step = action(pull_request(hub, hub.open_pull({"a": ""})), expect=0)
    assert (compared_with(step), step.warnings) == ((trigger.sha, False), "")


def test_the_nearest_ancestor_among_paged_unordered_and_expired_runs(hub, action):
    older = stored(hub, action, project())
    nearest = copy_for(hub, older, push(hub, {"a": ""}).run)
    copy_for(hub, older, push(hub, {"b": ""}).run, expired=True)
    hub.commit({"c": ""})
    trigger = pull_request(hub, hub.open_pull({"d": ""}))
    for number in range(250):
        hub.add_artifact("evalkit", b"of a later commit", push(hub, {"e": str(number)}).run)
    step = action(trigger, expect=0)
    assert compared_with(step) == (nearest.run.head_sha, False)
    assert "ancestor" in step.step_summary
    assert step.rest_calls <= 15


def test_at_most_15_rest_calls_among_5000_artifacts_with_four_runs_pooled(hub, action, quick_action):
    stored(hub, quick_action, project())
    for _ in range(4):
        quick_action(dispatch(hub, event="schedule"), expect=0)
    for number in range(5000):
        hub.add_artifact("evalkit", b"", hub.add_run("pull_request", f"topic-{number}", f"{number:040}"))
    for _ in range(1200):
        hub.add_run("issue_comment", workflow="triage.yml")  # these sit on the tip of main too
    pull = hub.open_pull(agent(wrong=["hours"]))
    for _ in range(150):
        hub.add_comment(pull, "Looks good.", "reviewer")
    quick_action(pull_request(hub, pull), expect=1)
    hub.update_pull(pull, {"a": ""})
    step = action(pull_request(hub, pull), expect=1)
    assert "12 of 12" in step.step_summary
    assert step.rest_calls <= 15


@pytest.mark.parametrize("permission", ["actions: read", "contents: read"])
def test_a_lookup_that_is_refused_is_not_no_baseline(hub, action, permission):
    hub.commit(project())
    hub.denied.add(permission)
    pull = hub.open_pull({"a": ""})
    step = action(pull_request(hub, pull), expect=2)
    assert f"`{permission}`" in step.step_summary
    assert permission in pull.comments[0]["body"]


def _truncated_samples(files):
    return zipped({**files, "samples.jsonl": files["samples.jsonl"][:-50]})


def _newer_format(files):
    return zipped({**files, "run.json": json.dumps({**json.loads(files["run.json"]), "format": 99})})


@pytest.mark.parametrize("damage", [_truncated_samples, _newer_format, lambda _: b"no zip", None])
def test_a_damaged_artifact_is_named_and_the_base_is_run_instead(hub, action, quick_action, damage):
    good = stored(hub, quick_action, project())
    bad = hub.add_artifact("evalkit", damage(members(good)) if damage else good.content, good.run)
    if not damage:
        bad.digest = "sha256:" + "0" * 64
    step = action(pull_request(hub, hub.open_pull(agent(wrong=["hours"]))), expect=1)
    assert compared_with(step) == (good.run.head_sha, True)
    assert f"workflow run {good.run.id} cannot be read" in step.warnings


def test_a_zip_writes_nothing_but_a_runs_files(hub, action):
    artifact = stored(hub, action, project())
    files = members(artifact)
    hub.add_artifact("evalkit", zipped({**files, "../../stray.txt": "x", "bot.py": "x"}), artifact.run)
    step = action(pull_request(hub, hub.open_pull({"a": ""})), expect=0)
    assert compared_with(step) == (artifact.run.head_sha, False)
    assert not list(step.home.rglob("stray.txt"))


def test_the_comment_gives_the_baselines_age(hub, action, quick_action):
    artifact = stored(hub, quick_action, project())
    files = members(artifact)
    plan = json.loads(files["run.json"])
    plan["info"]["created"] = "2026-01-01T00:00:00Z"
    hub.add_artifact("evalkit", zipped({**files, "run.json": json.dumps(plan)}), artifact.run)
    pull = hub.open_pull({"a": ""})
    action(pull_request(hub, pull), expect=0)
    assert f"`{artifact.run.head_sha[:7]}`" in pull.comments[0]["body"]
    assert "days old" in pull.comments[0]["body"]
