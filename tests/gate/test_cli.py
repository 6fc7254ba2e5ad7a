"""The gate through the real command line."""

import json

import pytest
import yaml

from tests.support.docs import code_blocks

# A row's script gives its answers by sample, and the last one goes on for ever.
AGENT = """
import json, pathlib

SCRIPTS = json.loads(pathlib.Path("scripts.json").read_text())

def answer(text, sample):
    script = SCRIPTS[text]
    return {"P": "yes", "F": "no", "L": "no, ask jo@example.com"}[script[min(sample, len(script) - 1)]]
"""
CHECKS = [{"contains": "yes"}, {"no_pii": True}]
MAIN = {"refund: no": "P", "flaky": "PFPPP", "wrong": "F", **{f"row-{number}": "P" for number in range(9)}}


@pytest.fixture
def run(project):
    def run(changes, *args, **spec):
        scripts = MAIN | changes
        project.write("scripts.json", json.dumps(scripts))
        project.suite(AGENT, [{"id": name, "input": name} for name in scripts], assertions=CHECKS, **spec)
        return project.run(*args)

    return run


def test_a_regression_is_confirmed_accepted_and_counts_again_after_the_merge(run, project):
    main = run({}, gate={"min_score": 0.5})
    assert (main.code, main.suite["calls"]["agent"]) == (0, 12 * 3 + 7)

    changes = {"refund: no": "F", "wrong": "L", "flaky": "FFFP"}
    broken = run(changes, "--baseline", main.folder)
    assert (broken.code, broken.suite["regressions"]) == (1, ["refund: no", "wrong"])
    assert broken.rows["wrong"]["comparison"]["assertion"] == "no_pii"
    assert "min_score was removed" in broken.read("comment.md").replace("\\", "").replace("`", "")
    assert project.evalkit("compare", main.folder, broken.folder).code == 1

    (paste,) = [rule["paste"] for rule in broken.suite["rules"] if rule["paste"]]
    assert run(changes, "--baseline", main.folder, **yaml.safe_load(paste)).code == 0
    merged = run({}, **yaml.safe_load(paste))
    assert run(changes, "--baseline", merged.folder, **yaml.safe_load(paste)).code == 1


def test_auto_takes_one_sample_of_an_unchanged_agent(run):
    main = run({}, samples="auto")
    unchanged = run({}, "--baseline", main.folder, samples="auto")
    assert (unchanged.code, unchanged.suite["calls"]["agent"]) == (0, 12)


def test_the_merge_catches_a_broad_drop_that_no_shard_can(run, project):
    main = run({})
    worse = {f"row-{number}": "PFP" for number in range(9)}
    shards = [run(worse, "--baseline", main.folder, "--shard", f"{index}/2") for index in (1, 2)]
    assert [shard.code for shard in shards] == [0, 0]
    merged = project.evalkit("merge", *(shard.folder for shard in shards), "--out", "merged")
    assert merged.code == 1
    assert "the pass rate fell" in merged.output


def test_the_examples_on_the_page_are_valid(run, project):
    blocks = [yaml.safe_load(block) for block in code_blocks("docs/gate.md", "yaml")]
    assert blocks
    for block in blocks:
        assert run({}, "--dry-run", **block).code == 0
