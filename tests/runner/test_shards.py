import json

import pytest

from tests.support.project import numbered_rows

AGENT = """
import os
def answer(text):
    number = int(text.split()[1])
    return "bad" if number % 7 == 0 or str(number) in os.environ.get("BROKEN", "").split() else "good"
"""


def write(project, count=30, **spec):
    project.suite(AGENT, numbered_rows(count), assertions=[{"contains": "good"}], **spec)


def run_shards(project, *options, count=4):
    return [project.run("--shard", f"{n}/{count}", *options).folder for n in range(1, count + 1)]


def merged(project, folders, out="merged"):
    finished = project.evalkit("merge", *folders, "--out", out)
    finished.folder = project.root / out
    return finished


@pytest.mark.parametrize("broken", ["", "3"])
def test_four_shards_give_the_verdict_of_one_run(project, broken):
    write(project, gate={"min_score": 0.8})
    assert merged(project, run_shards(project), out="base").code == 0
    project.env = {"BROKEN": broken}
    whole = project.run("--baseline", "base")
    joined = merged(project, run_shards(project, "--baseline", "base"))
    assert joined.code == whole.code == (1 if broken else 0)
    for figure in ("verdict", "score", "pass_rate", "regressions", "added", "removed", "compared"):
        assert joined.suite[figure] == whole.suite[figure]
    assert list(joined.rows) == list(whole.rows)


def test_a_shard_without_rows_is_no_error(project):
    write(project, count=2, gate={"min_score": 0.5})
    assert merged(project, run_shards(project, count=5)).suite["pass_rate"] == 0.5


def test_a_missing_repeated_or_different_shard_is_refused(project):
    write(project)
    first, second, third = run_shards(project, count=3)
    write(project, count=31)
    changed = project.run("--shard", "3/3").folder
    for folders, cause in [
        ([first, third], "missing shard: 2/3"),
        ([first, second, second, third], "repeated shard: 2/3"),
        ([first, second, changed], "another spec"),
    ]:
        finished = merged(project, folders)
        assert (finished.code, cause in finished.stderr) == (2, True), finished.output


def test_an_unfinished_shard_is_no_pass(project):
    write(project, gate={"min_score": 0})
    folders = run_shards(project, count=2)
    plan = folders[1] / "run.json"
    plan.write_text(json.dumps({**json.loads(plan.read_text()), "state": "running"}))
    assert merged(project, folders).code == 2


def test_shards_of_an_agent_that_was_edited_in_between_are_refused(project):
    write(project)
    first, _ = run_shards(project, count=2)
    project.write("evals/demo_agent.py", "def answer(text):\n    return 'good'\n")
    finished = merged(project, [first, project.run("--shard", "2/2").folder])
    assert (finished.code, "another agent" in finished.stderr) == (2, True)


def test_a_merge_calls_only_those_suites_unchecked_that_no_part_ran(project):
    for name in "xyz":
        project.suite(name=name)
    project.run(out="base")
    parts = [project.run(f"evals/{name}.eval.yaml", "--baseline", "base").folder for name in "xy"]
    (warning,) = merged(project, parts).summary["warnings"]
    assert warning.startswith("The suite z is in the baseline but was not run")
