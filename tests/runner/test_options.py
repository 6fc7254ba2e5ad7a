"""Choosing rows, the dry run, and the output folder."""

import json

import pytest

from tests.support.model_server import ModelServer
from tests.support.processes import wait_until
from tests.support.project import all_bytes, numbered_rows

ROWS = [
    {"id": "refund-late", "input": "Money back?", "tags": ["billing"]},
    {"id": "refund-early", "input": "Cancel?", "tags": ["billing", "urgent"]},
    {"id": "hours", "input": "When do you open?"},
]


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        (["--filter", "refund"], ["refund-late", "refund-early"]),
        (["--filter", "*-late"], ["refund-late"]),
        (["--filter", "YOU OPEN"], ["hours"]),
        (["--tag", "urgent"], ["refund-early"]),
        (["--tag", "billing", "--filter", "money"], ["refund-late"]),
        (["--dataset", "other.jsonl"], ["r0"]),
    ],
)
def test_rows_can_be_chosen(project, options, ids):
    project.suite(rows=ROWS)
    project.write("other.jsonl", numbered_rows(1))
    assert list(project.run(*options).rows) == ids


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--filter", "nothing"], "No row matches"),
        (["--tag", "nothing"], "No row matches"),
        (["--variant", "nothing"], "no spec has 'nothing'"),
        (["--min-score", "nan"], "must be a number"),
        (["--min-score", "high"], "high"),
        (["--min-pass-rate", "80"], "from 0 to 1"),
        (["--max-cost", "inf"], "must be a number"),
        (["--samples", "0"], "from 1 to 1000"),
        (["--samples", "many"], "whole number"),
        (["--shard", "3/2"], "I/N"),
        (["--baseline", "nowhere"], "not a run folder"),
        (["nowhere.eval.yaml"], "nowhere.eval.yaml"),
    ],
)
def test_a_bad_option_is_no_verdict(project, options, cause):
    project.suite(rows=ROWS)
    finished = project.run(*options)
    assert (finished.code, cause in finished.stderr) == (2, True), finished.output


def test_floors_can_be_overridden(project):
    project.suite(rows=ROWS, assertions=[{"contains": "open"}], gate={"min_score": 0.3})
    assert [
        project.run(*options).code for options in ([], ["--min-score", "0.4"], ["--min-pass-rate", "1"])
    ] == [0, 1, 1]


def test_the_highest_exit_code_wins(project):
    project.suite(name="good")
    project.suite(name="bad", assertions=[{"contains": "bye"}])
    assert project.run().code == 1
    project.suite(name="undecided", assertions=[{"cost_below": 1}])
    assert project.run().code == 2


def test_a_missing_variable_stops_the_run_but_not_validate(project):
    project.suite(env=["SHOP_DATABASE"])
    finished = project.run()
    assert (finished.code, "SHOP_DATABASE" in finished.stderr) == (2, True)
    assert project.evalkit("validate").code == 0
    project.write("evals/demo.jsonl", "{")
    assert project.evalkit("validate").code == 2


def test_a_dry_run_counts_calls_and_makes_none(project):
    with ModelServer() as server:
        project.suite(
            "def answer(text):\n    open('called', 'w').close()",
            [*numbered_rows(3), {"turns": ["one", "two"]}],
            judge=server.spec(),
            assertions=[{"judge": "Apt."}, {"preferred_to": "A reference."}],
        )
        finished = project.run("--dry-run")
    assert (finished.code, finished.summary["verdict"], finished.summary["dry_run"]) == (0, "skipped", True)
    assert finished.suite["calls"] == {"agent": 15, "judge": 36}
    assert (server.requests, (project.root / "called").exists()) == ([], False)


def test_a_judge_of_the_agent_s_family_is_named_once(project):
    with ModelServer() as server:
        project.suite(
            "def answer(text):\n    return {'output': text, 'model': 'gpt-5.4-mini'}",
            judge=server.spec("openai/gpt-5.4"),
            assertions=[{"judge": "Apt."}],
        )
        assert project.run().read("comment.md").count("own model family") == 1


def test_json_is_all_that_stdout_holds(project):
    project.suite("def answer(text):\n    print('noise')\n    return text")
    finished = project.run("--json", "--verbose")
    assert json.loads(finished.stdout) == finished.summary


@pytest.mark.parametrize("name", ["summary.json", "run.json", "notes.txt"])
def test_a_folder_with_other_files_is_left_alone(project, name):
    project.suite()
    mine = project.write(f"out/{name}", '{"mine": true}')
    assert project.run(out="out").code == 2
    assert project.run(out=f"out/{name}").code == 2
    assert (list(mine.parent.iterdir()), mine.read_text()) == ([mine], '{"mine": true}')


def test_the_baseline_is_never_overwritten(project):
    project.suite()
    before = all_bytes(project.run(out="base").folder)
    (project.root / "link").symlink_to("base")
    assert project.run("--baseline", "base", out="link").code == 2
    assert project.evalkit("compare", "base", "base", "--out", "base").code == 2
    assert all_bytes(project.root / "base") == before


def test_a_run_replaces_an_earlier_one_and_keeps_what_was_added(project):
    project.suite()
    first = project.run(out="out").summary["run"]["id"]
    notes = project.write("out/notes.txt", "mine")
    again = project.run(out="out")
    assert (again.summary["run"]["id"] != first, len(again.samples), notes.read_text()) == (True, 3, "mine")


def test_a_run_that_cannot_start_leaves_the_earlier_one_whole(project):
    project.suite()
    project.run(out="out")
    project.write("evals/demo.jsonl", "{")
    assert project.run(out="out").code == 2
    assert len((project.root / "out/samples.jsonl").read_text().splitlines()) == 3


def test_two_runs_cannot_share_a_folder(project):
    project.suite("import time\ndef answer(text):\n    open('busy', 'w').close()\n    time.sleep(600)")
    with project.start("run", "--out", "out") as first:
        wait_until((project.root / "busy").exists)
        second = project.run(out="out")
        first.kill()
    assert (second.code, "Another run" in second.stderr) == (2, True)
