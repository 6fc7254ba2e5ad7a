"""What a run is compared with."""

import json
import shutil
from pathlib import Path

import pytest

from evalkit.api import execute_embedded
from evalkit.runner.options import RunOptions
from tests.support.model_server import ModelServer, verdict
from tests.support.project import numbered_rows, read_jsonl

AGENT = """
import os
def answer(text, provider=None, model=None):
    broken = text == os.environ.get("BROKEN") or (model == "weak" and text == "question 1")
    return {"output": "no idea" if broken else "a good answer", "model": os.environ.get("SERVED", "m-1")}
"""
GOOD = [{"contains": "good"}]


def write(project, rows=None, **spec):
    project.suite(AGENT, rows or numbered_rows(8), **{"assertions": GOOD, **spec})


@pytest.fixture
def baseline(project):
    write(project)
    return project.run(out="base")


def pooled_runs(finished):
    return {sample["run"] for sample in read_jsonl(finished.folder / "baseline.jsonl")}


def test_a_baseline_may_be_a_folder_a_zip_an_id_or_pinned(project, baseline):
    by_id = json.loads(project.evalkit("run", "--json").stdout)["run"]["id"]
    assert project.evalkit("baseline").code == 0
    shutil.make_archive(project.root / "flat", "zip", baseline.folder)
    shutil.make_archive(project.root / "nested", "zip", project.root, "base")
    project.env = {"BROKEN": "question 3"}
    for options in ([], *(["--baseline", name] for name in ("base", "flat.zip", "nested.zip", by_id))):
        finished = project.run(*options)
        assert (finished.code, finished.suite["regressions"]) == (1, ["r3"]), finished.output
    assert finished.rows["r3"]["failed"] == 3 < finished.suite["calls"]["agent"] - 21
    assert project.run("--baseline", "none").summary["baseline"] is None
    project.evalkit("baseline", "--clear")
    assert project.run().summary["baseline"] is None


def test_rows_join_by_identity_in_any_order(project, baseline):
    write(project, [{"id": "new", "input": "another"}, *reversed(numbered_rows(7))])
    suite = project.run("--baseline", "base").suite
    assert (suite["verdict"], suite["compared"], suite["added"], suite["removed"]) == (
        "pass",
        7,
        ["new"],
        ["r7"],
    )


def test_a_filter_removes_no_row(project, baseline):
    suite = project.run("--baseline", "base", "--filter", "R2").suite
    assert (suite["compared"], suite["removed"]) == (1, [])


def test_a_stricter_check_is_not_a_worse_agent(project, baseline):
    write(project, assertions=[*GOOD, {"contains": "excellent"}])
    finished = project.run("--baseline", "base")
    assert (finished.code, finished.suite["regraded"], finished.suite["pass_rate"]) == (0, 8, 0)


def test_an_edited_check_hides_nothing(project):
    write(project, assertions=[{"contains": "excellent"}])
    project.run(out="base")
    write(project)
    project.env = {"BROKEN": "question 3"}
    assert project.run("--baseline", "base").suite["regressions"] == ["r3"]


def test_only_the_row_whose_expected_changed_is_graded_again(project):
    rows = numbered_rows(4, expected="good")
    write(project, rows, assertions=[{"contains": "{{ expected }}"}])
    project.run(out="base")
    rows[2]["expected"] = "superb"
    write(project, rows, assertions=[{"contains": "{{ expected }}"}])
    finished = project.run("--baseline", "base")
    assert (finished.code, finished.suite["regraded"]) == (0, 1)


def test_a_new_rubric_is_applied_to_the_baseline_s_answers(project):
    with ModelServer(lambda request: verdict(2 if "Strict" in request.text else 9)) as server:
        write(project, numbered_rows(3), judge=server.spec(), assertions=[{"judge": "Lenient."}])
        project.run(out="base")
        write(project, numbered_rows(3), judge=server.spec(), assertions=[{"judge": "Strict."}])
        finished = project.run("--baseline", "base")
    assert (finished.code, finished.suite["regraded"]) == (0, 3)
    assert finished.suite["calls"]["judge"] == len(server.requests) - 9 == 9


def test_a_baseline_that_the_judge_could_not_grade_again_is_no_pass(project, baseline):
    project.write("evals/demo_agent.py", "def answer(text):\n    return 'reworded'")
    with ModelServer(lambda request: "Hmm." if "a good answer" in request.text else verdict(1)) as server:
        project.suite(
            {"python": "demo_agent.py:answer"},
            numbered_rows(2),
            judge=server.spec(),
            assertions=[{"judge": "Apt."}],
        )
        finished = project.run("--baseline", "base")
    assert finished.code == 2
    assert "could not be graded again" in finished.output


def test_evidence_that_the_old_agent_never_reported_does_not_block(project, baseline):
    project.suite(
        "def answer(text):\n    return {'output': 'good', 'cost_usd': 0.001}",
        numbered_rows(8),
        assertions=[*GOOD, {"cost_below": 0.01}],
    )
    finished = project.run("--baseline", "base")
    assert (finished.code, finished.suite["compared"]) == (0, 8)


def test_swapping_the_only_model_is_compared(project):
    write(project, models=["acme/strong"])
    project.run(out="base")
    write(project, models=["acme/weak"])
    assert project.run("--baseline", "base").suite["regressions"] == ["r1"]
    write(project, models=["acme/strong", "acme/weak"], gate={"min_score": 0.5})
    assert [suite["compared"] for suite in project.run("--baseline", "base").summary["suites"]] == [8, 0]


def test_renaming_a_suite_keeps_its_baseline(project, baseline):
    spec = project.root / "evals/demo.eval.yaml"
    spec.write_text(json.dumps({"name": "renamed", **json.loads(spec.read_text())}))
    project.env = {"BROKEN": "question 3"}
    assert project.run("--baseline", "base").suite["regressions"] == ["r3"]


def test_a_vanished_suite_is_named(project):
    write(project)
    gone = project.suite(name="billing")
    project.run(out="base")
    gone.unlink()
    (warning,) = project.run("--baseline", "base").summary["warnings"]
    assert "billing" in warning
    assert "vanished" in warning


def test_runs_are_pooled_only_while_agent_and_model_are_the_same(project, baseline):
    same = project.run(out="same")
    project.env = {"SERVED": "m-2"}
    project.run(out="other-model")
    project.env = {}
    project.write("evals/demo_agent.py", AGENT + "# edited")
    project.run(out="other-code")
    names = ("base", "base", "other-model", "other-code", "same")
    finished = project.run(*(f"--baseline={name}" for name in names))
    assert pooled_runs(finished) == {run.summary["run"]["id"] for run in (baseline, same)}
    assert finished.rows["r0"]["comparison"]["before"] == {"passed": 6, "of": 6}


def test_a_cached_verdict_counts_once_in_a_pool(project):
    with ModelServer() as server:
        write(project, numbered_rows(2), judge=server.spec(), assertions=[{"judge": "Apt."}])
        for name, options in [("paid", []), ("reused", []), ("fresh", ["--no-cache"])]:
            project.run(*options, out=name)
        for order in (["paid", "reused", "fresh"], ["reused", "fresh", "paid"]):
            finished = project.run(*(f"--baseline={name}" for name in order))
            assert finished.rows["r0"]["comparison"]["before"]["of"] == 6


def test_unchanged_paths_skip_the_suite_and_any_change_runs_it(project):
    project.write("src/prompt.txt", "one")
    write(project, paths=["../src/**"])
    project.run(out="base")
    skipped = project.run("--baseline", "base")
    assert (skipped.code, skipped.summary["verdict"], skipped.samples) == (0, "skipped", [])
    assert "paths" in skipped.read("comment.md")
    for name, addition in [
        ("src/prompt.txt", "two"),
        ("evals/demo_agent.py", "# the agent itself, though not in paths"),
        ("evals/demo.jsonl", '{"input": "new"}'),
    ]:
        before = (project.root / name).read_text()
        project.write(name, before + addition)
        assert project.run("--baseline", "base").summary["verdict"] == "pass"
        project.write(name, before)


def test_paths_that_match_nothing_are_refused(project):
    write(project, paths=["src/**"])
    finished = project.run()
    assert finished.code == 2
    assert "matches no file" in finished.stderr


def drop_last_line(path):
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:-1]))


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("samples.jsonl", drop_last_line, "23 of its 24 lines"),
        ("samples.jsonl", lambda path: path.write_bytes(path.read_bytes()[:-9]), "samples.jsonl:24"),
        ("samples.jsonl", lambda path: path.unlink(), "truncated or damaged"),
        ("rows.jsonl", drop_last_line, "7 of its 8 lines"),
        ("summary.json", lambda path: path.write_text("{"), "truncated or damaged"),
        (
            "summary.json",
            lambda path: path.write_text(path.read_text().replace('"format": 1', '"format": 99')),
            "format 99",
        ),
        ("run.json", lambda path: path.write_text('{"format": 99}'), "Upgrade evalkit"),
        ("run.json", lambda path: path.unlink(), "not an evalkit run"),
    ],
)
def test_a_damaged_baseline_is_refused_before_any_call(project, baseline, name, damage, cause):
    damage(baseline.folder / name)
    project.write("evals/demo_agent.py", "def answer(text):\n    open('called', 'w').close()")
    for finished in (project.run("--baseline", "base"), project.evalkit("baseline", "base")):
        assert (finished.code, cause in finished.output) == (2, True), finished.output
    assert not (project.root / "called").exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--dry-run"], "dry run"), (["--filter", "r1"], "filtered"), (["--shard", "1/2"], "one shard")],
)
def test_a_partial_run_is_no_baseline(project, options, cause):
    write(project)
    project.run(*options, out="base")
    for finished in (project.run("--baseline", "base"), project.evalkit("baseline")):
        assert (finished.code, cause in finished.stderr) == (2, True), finished.output


def test_the_first_run_under_require_baseline_can_become_one(project):
    write(project, gate={"require_baseline": True})
    assert project.run(out="base").code == 2
    assert project.run("--baseline", "base").code == 0


def test_compare_reaches_the_live_run_s_verdict_without_the_agent(project, baseline):
    project.env = {"BROKEN": "question 3"}
    project.run("--baseline", "base", out="broken")
    (project.root / "evals/demo_agent.py").unlink()
    compared = project.evalkit("compare", "base", "broken", "--json")
    assert (compared.code, json.loads(compared.stdout)["suites"][0]["regressions"]) == (1, ["r3"])
    assert project.evalkit("compare", "broken", "base").code == 0


def test_compare_grades_the_baseline_again(project, baseline):
    write(project, assertions=[{"contains": "excellent"}])
    project.run(out="stricter")
    compared = project.evalkit("compare", "base", "stricter", "--json")
    assert (compared.code, json.loads(compared.stdout)["suites"][0]["regraded"]) == (0, 8)


def test_runs_of_the_base_branch_hand_on_a_pool_until_the_agent_changes(project):
    def on_main(name, *baselines):
        options = RunOptions(root=project.root, out=Path(name), baselines=baselines, on_base_branch=True)
        return execute_embedded(options)

    def pooled(run):
        project.write("evals/unrelated.py", run.plan.info.id)  # or `paths` would skip the suite
        finished = project.run("--baseline", run.folder)
        (project.root / "evals/unrelated.py").unlink()
        return len(read_jsonl(finished.folder / "baseline.jsonl")) // 3

    project.suite(paths=["*.py"])
    runs = [on_main("main-0")]
    for number in range(1, 5):
        runs.append(on_main(f"main-{number}", runs[-1]))
    assert [pooled(run) for run in runs] == [1, 2, 3, 4, 4]
    project.write("evals/demo_agent.py", "def answer(text):\n    return text * 2")
    assert pooled(on_main("changed", runs[-1])) == 1


def test_a_row_that_loses_its_must_pass_tag_is_named_and_a_removed_one_fails(project):
    rows, gate = numbered_rows(3, tags=["safety"]), {"must_pass": ["safety"]}
    write(project, rows, gate=gate)
    project.run(out="base")
    write(project, [{**rows[0], "tags": ["other"]}, *rows[1:]], gate=gate)
    untagged = project.run("--baseline", "base")
    assert untagged.suite["warnings"] == ["The gate was loosened: the must_pass tag was taken off r0."]
    write(project, rows[1:], gate=gate)
    assert "Evals failed: a must-pass row was removed" in project.run("--baseline", "base").read("comment.md")


def test_rows_that_fail_under_a_new_id_are_pointed_out(project, baseline):
    rows = numbered_rows(8)
    rows[1]["id"] = "renamed"
    write(project, rows)
    assert project.run("--baseline", "base").suite["warnings"] == []
    project.env = {"BROKEN": "question 1"}
    (warning,) = project.run("--baseline", "base").suite["warnings"]
    assert warning.startswith("1 added row failed, and the suite lost 1 row.")


def test_a_run_that_only_lacked_the_baseline_s_cost_can_take_its_place(project, baseline):
    gate = {"max_cost_increase": 0.1}
    write(project, gate=gate)
    assert project.evalkit("baseline", project.run("--baseline", "base").folder).code == 2
    priced = "def answer(text):\n    return {'output': 'good', 'cost_usd': 0.01}\n"
    project.suite(priced, numbered_rows(8), assertions=GOOD, gate=gate)
    first = project.run("--baseline", "base")
    assert (first.code, project.run("--baseline", first.folder).code) == (2, 0)


def test_a_suite_skipped_as_unchanged_cannot_be_compared_with_another_baseline(project):
    write(project, paths=["*.py"])
    project.run(out="older")
    project.write("evals/helper.py", "EDITED = True\n")
    project.run(out="base")
    skipped = project.run("--baseline", "base")
    assert skipped.summary["verdict"] == "skipped"
    assert [project.evalkit("compare", base, skipped.folder).code for base in ("base", "older")] == [0, 2]


def test_a_must_pass_row_that_fails_only_in_an_added_round_is_shown_as_failed(project):
    rows, gate = numbered_rows(6), {"must_pass": ["safety"]}
    rows[0]["tags"] = ["safety"]
    write(project, rows, gate=gate)
    project.run(out="base")
    late = """
    def answer(text, row, sample):
        return "bad" if (sample > 2 if row["id"] == "r0" else row["id"] < "r4" and sample == 0) else "good"
    """
    project.suite(late, rows, assertions=GOOD, gate=gate)
    finished = project.run("--baseline", "base")
    assert (finished.code, finished.rows["r0"]["failed"], finished.rows["r0"]["blocks"]) == (1, 0, True)
    assert "<error" not in finished.read("junit.xml")
    assert "### Failed\n\n**`r0`**" in finished.read("comment.md")


def test_an_added_variant_does_not_deny_that_the_run_has_a_baseline(project, baseline):
    write(project, models=["default", "acme/strong"])
    _, added = project.run("--baseline", "base").summary["suites"]
    assert added["warnings"][0].startswith("Nothing to compare: the baseline has no usable result for this")
