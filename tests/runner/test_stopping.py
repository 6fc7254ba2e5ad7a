"""Signals, full disks and --max-cost: what is finished is kept, and is never a pass."""

import resource
import signal

import pytest

from tests.support.model_server import ModelServer, Reply, verdict
from tests.support.processes import wait_until
from tests.support.project import numbered_rows, read_jsonl

STALLS = """
import os, time
def answer(text):
    if int(text.split()[1]) >= 5 and "STALL" in os.environ:
        time.sleep(600)
    with open("calls", "a") as calls:
        calls.write(text + "\\n")
    return text
"""


def interrupt(project, number):
    project.suite(STALLS, numbered_rows(10), samples=1)
    project.env = {"STALL": "1"}
    samples = project.root / "out/samples.jsonl"
    with project.start("run", "--out", "out") as process:
        wait_until(lambda: samples.exists() and samples.read_bytes().count(b"\n") == 5)
        process.send_signal(number)
        process.communicate(timeout=30)
    project.env = {}
    return process.returncode


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_run_is_kept_and_resumed_without_paying_twice(project, number):
    code = interrupt(project, number)
    out = project.root / "out"
    if number == signal.SIGKILL:
        assert not (out / "summary.json").exists()
        with (out / "samples.jsonl").open("a") as samples:
            samples.write('{"suite": "de')
    else:
        assert code == 2
        assert '"verdict": "error"' in (out / "summary.json").read_text()
        assert "<error" in (out / "junit.xml").read_text()
        assert "--resume" in (out / "comment.md").read_text()
    assert "interrupted" in project.run("--baseline", "out").stderr
    resumed = project.run("--resume", out="out")
    assert (resumed.code, len(resumed.samples), resumed.suite["calls"]["agent"]) == (0, 10, 10)
    assert len((project.root / "calls").read_text().splitlines()) == 10


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (
            lambda project: project.suite(
                STALLS, numbered_rows(10), samples=1, assertions=[{"contains": "q"}]
            ),
            [],
            "spec",
        ),
        (lambda project: project.write("evals/demo.jsonl", numbered_rows(9)), [], "rows"),
        (lambda project: project.write("evals/demo_agent.py", STALLS + "# edited"), [], "agent"),
        (lambda project: None, ["--samples", "2"], "--samples"),
    ],
)
def test_resume_refuses_a_change_and_loses_nothing(project, change, options, cause):
    interrupt(project, signal.SIGTERM)
    change(project)
    finished = project.evalkit("run", "--resume", *options)
    assert (finished.code, cause in finished.stderr) == (2, True), finished.output
    assert len(read_jsonl(project.root / "out/samples.jsonl")) == 5


def test_resume_grades_the_answers_that_a_broken_judge_left(project):
    with ModelServer(Reply(status=429, headers={"Retry-After": "80000"})) as server:
        project.suite(
            STALLS, numbered_rows(4), samples=1, judge=server.spec(), assertions=[{"judge": "Apt."}]
        )
        assert project.run(out="out").code == 2
        server.script = verdict(9)
        assert project.run("--resume", out="out").code == 0
    assert len((project.root / "calls").read_text().splitlines()) == 4


def test_a_full_disk_keeps_whole_samples_and_is_no_pass(project):
    project.suite("def answer(text):\n    return text * 100", numbered_rows(100))
    finished = project.run(
        out="out", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (150_000,) * 2)
    )
    assert (finished.code, "could not be written" in finished.output) == (2, True), finished.output
    kept = finished.samples
    assert 0 < len(kept) < 300
    resumed = project.run("--resume", out="out")
    assert (resumed.code, resumed.samples[: len(kept)], len(resumed.samples)) == (0, kept, 300)


def test_max_cost_stops_the_run_and_resume_counts_what_was_spent(project):
    project.suite(
        "def answer(text):\n    return {'output': text, 'cost_usd': 0.25}", numbered_rows(4), concurrency=1
    )
    stopped = project.run("--max-cost", "1", out="out")
    assert (stopped.code, len(stopped.samples)) == (2, 4)
    assert "--max-cost" in stopped.summary["stopped"]
    assert len(project.run("--max-cost", "1.5", "--resume", out="out").samples) == 6
    assert project.run("--max-cost", "3", "--resume", out="out").code == 0


def test_max_cost_counts_the_judge(project):
    with ModelServer() as server:
        project.suite(
            "def answer(text):\n    return {'output': text, 'cost_usd': 0}",
            numbered_rows(40),
            concurrency=2,
            judge=server.spec(),
            prices={"openai/stand-in": {"input": 1000, "output": 0}},
            assertions=[{"judge": "Apt."}],
        )
        assert project.run("--max-cost", "0.5").code == 2
    assert 5 <= len(server.requests) <= 9


def test_max_cost_refuses_a_judge_without_a_price(project):
    with ModelServer() as server:
        project.suite(STALLS, numbered_rows(2), judge=server.spec(), assertions=[{"judge": "Apt."}])
        finished = project.run("--max-cost", "1")
    assert (finished.code, "openai/stand-in is unknown" in finished.stderr) == (2, True)
    assert (server.requests, (project.root / "calls").exists()) == ([], False)


def test_max_cost_stops_after_one_answer_of_unknown_cost(project):
    project.suite(rows=numbered_rows(20))
    finished = project.run("--max-cost", "1")
    assert (finished.code, len(finished.samples)) == (2, 1)
    assert "cost_usd" in finished.summary["stopped"]


def test_resume_refuses_to_go_on_without_the_baseline_or_floor_that_it_had(project):
    project.suite(rows=numbered_rows(2), gate={"min_score": 0})
    project.run(out="base")
    options = {"--baseline": "base", "--min-score": "0.9"}
    whole = [part for option in options.items() for part in option]
    assert project.run(*whole, "--max-cost", "0", out="out").code == 2
    for kept, cause in zip(options.items(), ["--min-score", "had a baseline"], strict=True):
        refused = project.run("--resume", *kept, out="out")
        assert (refused.code, cause in refused.stderr) == (2, True), refused.output
    assert project.run("--resume", *whole, out="out").code == 0


def test_max_cost_also_stops_the_re_grading_of_a_baseline(project):
    def write(rubric):
        project.suite(
            "def answer(text):\n    return {'output': text, 'cost_usd': 0}\n",
            numbered_rows(40),
            assertions=[{"judge": rubric}],
            judge=server.spec(),
            prices={"openai/stand-in": {"input": 10_000, "output": 0}},  # $1 a call
            samples=1,
            concurrency=2,
        )

    with ModelServer() as server:
        write("Apt.")
        project.run(out="base")
        write("Very apt.")
        stopped = project.run("--baseline", "base", "--max-cost", "4", out="out")
        assert (stopped.code, len(server.requests)) == (2, 44)
        assert project.run("--baseline", "base", "--resume", out="out").code == 0
        assert len(server.requests) == 80  # the same answers as the baseline's, so the same verdicts
