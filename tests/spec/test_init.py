import json

import yaml


def test_the_starter_passes_and_catches_a_helpful_sounding_mistake(project):
    assert project.evalkit("init").code == 0
    before = project.run(out="before")
    assert (before.code, before.suite["pass_rate"]) == (0, 1)

    agent = project.root / "evals/support_agent.py"
    lines = agent.read_text().splitlines(keepends=True)
    agent.write_text("".join(line for line in lines if "Sorry" not in line))
    after = project.run("--baseline", "before")
    assert (after.code, after.suite["pass_rate"]) == (1, 0.5)


def test_the_workflow_has_what_the_action_needs(project):
    project.evalkit("init", "new")
    workflow = yaml.load((project.root / "new/.github/workflows/evals.yml").read_text(), yaml.BaseLoader)
    assert set(workflow["on"]) == {"pull_request", "merge_group", "workflow_dispatch", "push"}
    assert workflow["permissions"] == {"contents": "read", "actions": "read", "pull-requests": "write"}


def test_nothing_is_overwritten(project):
    mine = project.write("evals/support.jsonl", [{"input": "mine"}])
    (project.root / "evals/support_agent.py").symlink_to(project.root / "elsewhere.py")
    finished = project.evalkit("init")
    assert (finished.code, finished.stdout.count("Kept"), finished.stdout.count("Wrote")) == (0, 2, 2)
    assert json.loads(mine.read_text()) == {"input": "mine"}
    assert not (project.root / "elsewhere.py").exists()


def test_a_file_in_the_way_is_reported(project):
    project.write("evals", "a file")
    finished = project.evalkit("init")
    assert finished.code == 2
    assert "evals/support.eval.yaml: cannot be written" in finished.stderr
