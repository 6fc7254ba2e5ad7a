"""The figures behind the pages."""

import json
import shutil

import pytest

from benchmarks.dashboard_runs import row_id
from tests.support.dashboard import local_run


def test_local_runs_come_change_and_go(project, dashboard):
    assert dashboard.run_names() == []
    folder = local_run(project, "first", 1)
    (local_run(project, "unfinished") / "summary.json").unlink()
    (local_run(project, "damaged") / "samples.jsonl").write_text("{")
    assert dashboard.run_names() == ["first"]
    local_run(project, "first", 1, chance=lambda row: 0)
    assert [run["verdict"] for run in dashboard.json("/api/runs")["runs"]] == ["fail"]
    assert '"verdict":"fail"' in dashboard.get("/api/runs/first/report").text
    shutil.rmtree(folder)
    assert dashboard.run_names() == dashboard.json("/api/suites")["suites"] == []


def test_runs_by_branch_commit_period_and_verdict(project, dashboard):
    old = local_run(project, "old", 40)
    local_run(project, "change", 2, chance=lambda row: 0, branch="100% 'new'")
    local_run(project, "new", 1)
    commit = json.loads((old / "run.json").read_text())["info"]["commit"]
    assert dashboard.run_names() == ["new", "change", "old"]
    assert dashboard.run_names(branch="100% 'new'") == dashboard.run_names(verdict="fail") == ["change"]
    assert dashboard.run_names(search=commit[:7].upper()) == ["old"]
    assert dashboard.run_names(days=30, branch="main") == ["new"]
    assert dashboard.run_names(search="%") == dashboard.run_names(page=1) == []
    assert dashboard.json("/api/runs/new")["previous"] == "old"
    assert dashboard.get("/api/runs", page="-1").status_code == 400
    assert (
        dashboard.get("/api/runs/none/report").status_code
        == dashboard.get(f"/api/suites/{10**30}").status_code
        == 404
    )


def test_trends_follow_the_trunk_and_have_intervals(project, dashboard):
    folder = local_run(project, "trunk", 3, chance=lambda row: 0.6, rows=50)
    for name in "one", "two":
        local_run(project, name, branch="change")
    overview = dashboard.json("/api/suites")
    assert (overview["branch"], overview["branches"]) == ("main", ["main", "change"])
    (point,) = overview["suites"][0]["points"]
    (summary,) = json.loads((folder / "summary.json").read_text())["suites"]
    names = {"pass_rate": "pass_rate", "score": "score", "usd": "usd_per_sample", "seconds": "median_seconds"}
    for figure, name in names.items():
        assert point[f"{figure}_low"] < point[figure] < point[f"{figure}_high"]
        assert point[figure] == pytest.approx(summary[name], rel=1e-3)
    assert len(dashboard.json("/api/suites", branch="*")["suites"][0]["points"]) == 3


def test_partial_runs_are_listed_but_not_charted(project, dashboard):
    project.suite(rows=[{"id": f"row-{n}", "input": "hello"} for n in range(8)])
    for arguments in [], ["--dry-run"], ["--filter", "row-1"], ["--shard", "1/2"]:
        project.evalkit("run", *arguments)
    runs = dashboard.json("/api/runs")["runs"]
    assert [run["partial"] for run in runs] == ["shard", "filtered", "dry run", None]
    assert all(dashboard.get(f"/api/runs/{run['name']}/report").is_success for run in runs)
    assert len(dashboard.json("/api/suites")["suites"][0]["points"]) == 1


def test_flaky_rows_are_told_from_broken_ones(project, dashboard):
    # For each row, whether it passes in each of eight runs.
    stories = ["11111111", "11000111", "10101010", "00000000", "11011011", "11111111"]
    for run in range(8):
        local_run(
            project, f"run-{run}", 9 - run, lambda row, run=run: int(stories[row][run]), rows=6, samples=1
        )
    local_run(project, "change", 0, lambda row: row != 5, rows=6, branch="change")
    suite = dashboard.json("/api/suites/1")
    assert [(row["id"], row["relapses"]) for row in suite["flakiest"]] == [(row_id(2), 3), (row_id(4), 1)]
    assert [(row["id"], row["runs"], row["passed"]) for row in suite["never_failed"]] == [(row_id(0), 9, 11)]
    results = dashboard.json("/api/suites/1/row", row=row_id(1))["results"]
    assert "".join(str(result["passed"]) for result in results) == stories[1]


def test_disagreeing_samples_are_flaky_until_the_row_is_removed(project, dashboard):
    local_run(project, "mixed", 2, lambda row: 0.5 if row == 2 else 1, samples=30)
    assert [(row["id"], row["mixed"]) for row in dashboard.json("/api/suites/1")["flakiest"]] == [
        (row_id(2), 1)
    ]
    local_run(project, "shorter", 1, rows=2)
    assert dashboard.json("/api/suites/1")["flakiest"] == []


def test_a_comparison_gives_the_verdict_of_the_command(project, dashboard):
    before = local_run(project, "before", 2, rows=20, samples=10)
    after = local_run(project, "after", 1, lambda row: row != 7, rows=20, samples=10)
    expected = json.loads(project.evalkit("compare", before, after, "--json").stdout)
    head, first, *_ = dashboard.get("/api/runs/after/report", baseline="before").text.splitlines()
    assert json.loads(head)["verdict"] == expected["verdict"] == "fail"
    assert json.loads(head)["suites"][0]["rules"] == expected["suites"][0]["rules"]
    assert json.loads(first.partition("\t")[0])[1:3] == [row_id(7), "regressed"]
    row = dashboard.json("/api/runs/after/report", baseline="before", suite=0, row=row_id(7))
    assert (len(row["samples"]), len(row["baseline"])) == (10, 10)
    assert '"improved"' in dashboard.get("/api/runs/before/report", baseline="after").text


def test_a_run_that_cannot_be_compared_says_why(project, dashboard):
    project.suite()
    for arguments in [], ["--dry-run"]:
        project.evalkit("run", *arguments)
    dry, whole = dashboard.run_names()
    for current, baseline in (dry, whole), (whole, dry):
        reply = dashboard.get(f"/api/runs/{current}/report", baseline=baseline)
        assert (reply.status_code, "dry run" in reply.text) == (422, True)
        assert str(project.root) not in reply.text
