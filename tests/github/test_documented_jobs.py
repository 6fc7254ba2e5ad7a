"""The docs' workflows, played job by job with the permissions, inputs and variables that they give."""

import fnmatch

import yaml

from tests.support.docs import code_blocks
from tests.support.github.projects import agent, download, project, suite
from tests.support.github.runner import merge_group, pull_request, push, workflow_run
from tests.support.model_server import ModelServer, verdict

SET_UP, RELAY, SHARDS = map(yaml.safe_load, code_blocks("docs/action.md", "yaml"))
KEY = "sk-local-stand-in"


def play(hub, action, workflow, trigger):
    """Returns the last job's last step."""
    for job in workflow["jobs"].values():
        granted = job.get("permissions", workflow["permissions"])
        hub.denied = {
            f"{scope}: read" for scope in ("contents", "actions", "pull-requests") if scope not in granted
        }
        hub.denied |= {"pull-requests: write"} if granted.get("pull-requests") != "write" else set()
        for shard in job.get("strategy", {}).get("matrix", {}).get("shard", [None]):
            text = yaml.safe_dump(job["steps"]).replace("${{ matrix.shard }}", str(shard))
            text = text.replace("${{ secrets.OPENAI_API_KEY }}", "''" if trigger.read_only else KEY)
            *earlier, last = yaml.safe_load(text)
            given = {step["uses"].partition("@")[0]: step["with"] for step in earlier}
            home = action.check_out(trigger.sha if "actions/checkout" in given else None)
            if wanted := given.get("actions/download-artifact"):
                found = [
                    a for a in hub.artifacts_of(trigger.run) if fnmatch.fnmatch(a.name, wanted["pattern"])
                ]
                download(found, home / "workspace" / wanted["path"])
            step = action(trigger, home=home, env=last.get("env"), **last.get("with", {}))
    return step


def test_the_set_up_with_a_judge_then_a_fork_and_its_comment(hub, action):
    with ModelServer(verdict(10)) as server:
        judge = {"model": "openai/judge", "api_base": server.url, "api_key_env": "OPENAI_API_KEY"}
        files = {**project(), **suite("judged", judge=judge, assertions=[{"judge": "Is it polite?"}])}
        assert play(hub, action, SET_UP, push(hub, files)).code == 0
        unchanged = play(hub, action, SET_UP, merge_group(hub, hub.open_pull({"a": ""})))
    assert unchanged.code == 0
    assert [each["calls"]["judge"] for each in unchanged.summary["suites"]] == [0, 0]  # verdicts came along
    pull = hub.open_pull(agent(wrong=["hours"]), fork=True)
    assert play(hub, action, SET_UP, trigger := pull_request(hub, pull)).code == 2
    assert play(hub, action, RELAY, workflow_run(hub, trigger, "failure")).code == 0
    for part in ("OPENAI_API_KEY", "Sorry v1"):
        assert part in pull.comments[0]["body"]


def test_shards_on_first_use(hub, action):
    base = hub.commit(project(rows=[f"row-{number}" for number in range(12)]))
    pull = hub.open_pull(agent(wrong=["row-4"]))
    step = play(hub, action, SHARDS, pull_request(hub, pull))
    assert (step.code, step.outputs["baseline"], step.warnings) == (1, base, "")
    assert ["1 row regressed" in comment["body"] for comment in pull.comments] == [True]
    assert any(line.startswith("::error file=evals/support.jsonl,line=5,") for line in step.commands)
