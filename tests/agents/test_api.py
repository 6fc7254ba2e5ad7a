import asyncio
import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

import evalkit
from evalkit.errors import EvalkitError
from tests.agents.kinds import command
from tests.support.processes import wait_until

ROWS = [{"id": "a", "input": "hello", "tags": ["smoke"]}, {"id": "b", "input": "bye"}]
ECHOES = {"assertions": [{"equals": "{{ input }}"}], "samples": 1}
BROKEN = "def answer(text):\n    return 'hello'\n"


def test_it_returns_the_summary_that_it_wrote_and_prints_nothing(project, capfd):
    project.suite(rows=ROWS, **ECHOES)
    summary = evalkit.run(root=project.root, out="out")
    assert (summary.verdict, summary.exit_code, summary.suites[0].score) == ("pass", 0, 1)
    assert json.loads(msgspec.json.encode(summary)) == json.loads(
        (project.root / "out/summary.json").read_text()
    )
    assert capfd.readouterr() == ("", "")


def test_its_arguments_are_the_commands_flags(project, monkeypatch):
    spec = project.suite(BROKEN, ROWS, **ECHOES)
    monkeypatch.chdir(project.root)
    assert evalkit.run(spec).verdict == "fail"
    assert evalkit.run("evals", min_score=0.5).verdict == "pass"
    assert evalkit.run(dry_run=True).verdict == "skipped"
    (row,) = evalkit.run(tags="smoke", samples=2).suites[0].rows
    assert (row.id, row.passed) == ("a", 2)


def test_the_baseline_is_the_one_named_or_else_the_pinned_one(project):
    project.suite(rows=ROWS, **ECHOES)
    first = evalkit.run(root=project.root)
    folder = project.root / ".evalkit/runs" / first.run.id
    project.suite(BROKEN, ROWS, **ECHOES)
    for baseline in (first.run.id, folder, [folder]):
        assert evalkit.run(root=project.root, baseline=baseline).suites[0].regressions == ["b"]
    assert evalkit.run(root=project.root).baseline is None
    assert project.evalkit("baseline", folder).code == 0
    assert evalkit.run(root=project.root).baseline.id == first.run.id


@pytest.mark.parametrize(
    "arguments",
    [
        {"baseline": "missing"},
        {"baseline": ""},
        {"filter": "nothing"},
        {"min_score": float("nan")},
        {"min_score": "high"},
        {"samples": 0},
        {"concurrency": 0},
        {"max_cost": -1},
    ],
)
def test_what_cannot_start_raises(project, arguments):
    project.suite()
    with pytest.raises(EvalkitError):
        evalkit.run(root=project.root, **arguments)


@pytest.mark.parametrize("kind", ["python", "command"])
def test_it_works_in_an_event_loop_and_in_threads(project, kind):
    project.suite(command(project, "print(text)") if kind == "command" else None, **ECHOES)

    async def in_a_loop():
        return evalkit.run(root=project.root)

    with ThreadPoolExecutor(2) as pool:
        summaries = list(pool.map(lambda _: evalkit.run(root=project.root), range(2)))
    summaries.append(asyncio.run(in_a_loop()))
    assert [summary.verdict for summary in summaries] == ["pass"] * 3
    assert len({summary.run.id for summary in summaries}) == 3


def test_a_key_set_between_runs_is_masked(project, monkeypatch):
    project.suite("import os\ndef answer(text):\n    return os.getenv('LATE_KEY', 'unset')\n", samples=1)
    evalkit.run(root=project.root)
    monkeypatch.setenv("LATE_KEY", "sk-0123456789")
    environment = dict(os.environ)
    evalkit.run(root=project.root, out="out")
    assert json.loads((project.root / "out/samples.jsonl").read_text())["response"]["output"] == "***"
    assert dict(os.environ) == environment


def test_ctrl_c_stops_the_run_writes_its_reports_and_is_raised(project):
    project.suite(command(project, "open('started', 'w').close(); time.sleep(600)"))
    script = "import evalkit; evalkit.run(out='out'); print('went on')"
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=project.root, stdout=subprocess.PIPE
    ) as program:
        wait_until((project.root / "evals/started").exists)
        program.send_signal(signal.SIGINT)
        assert program.communicate(timeout=60)[0] == b""
    assert json.loads((project.root / "out/summary.json").read_text())["verdict"] == "error"
