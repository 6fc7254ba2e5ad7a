"""What `evalkit run` prints, through pipes and through a real terminal."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest

from evalkit.reports.terminal import print_summary
from tests.reports.rendering import has_workflow_command
from tests.reports.runs import Row, broken, good, make_run, steady, suite, undecided

REPORTING_AGENT = """
def answer(text):
    return {
        "output": "the-answer",
        "model": "nova-2",
        "usage": {"input_tokens": 1200, "output_tokens": 34},
        "tool_calls": [{"name": "look_up", "arguments": {"q": "the-argument"}, "result": "the-result"}],
    }
"""
SCORER = "def check(response, row):\n    return {'score': 0.1, 'reasoning': 'the-reasoning'}\n"


def run_into(project, stream, *args):
    command = [sys.executable, "-m", "evalkit", "run", *args]
    return subprocess.Popen(
        command, cwd=project.root, env=os.environ | project.env, stdout=stream, stderr=stream
    )


def in_terminal(project, *args):
    project.env = {"TERM": "xterm", "NO_COLOR": ""} | project.env
    screen, terminal = pty.openpty()
    shown = b""
    with run_into(project, terminal, *args):
        os.close(terminal)
        with suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    return shown.decode()


def test_the_summary_ends_with_the_verdict_and_the_folder(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    print_summary(make_run(tmp_path / "runs" / "7", suite([broken(), *steady(9)])))
    assert re.search(
        r"refund  passed 3 of 3 on main.*Before +Not without.*After +Of course!.*100% → 90%.*"
        r"Evals failed: 1 row regressed.*main at 1a2b3c4.*accept:.*Run folder: runs/7 ",
        capsys.readouterr().out,
        re.S,
    )


def test_variants_are_side_by_side_and_errors_are_grouped(tmp_path, capsys):
    down = [Row(f"r{n}", [undecided()]) for n in range(4)]
    print_summary(make_run(tmp_path, suite([Row("r0", [good()])], variant="a"), suite(down, variant="b")))
    printed = capsys.readouterr().out
    assert re.search(r"support \[a\] +passed +100% +1.00\nsupport \[b\] +no verdict\n", printed)
    assert printed.count("the judge answered 503") == 1


def test_a_log_gets_plain_lines(project):
    project.suite()
    finished = project.run()
    assert re.match(r"Running demo: 1 row\n(.*\n)*Ran 3 samples: 3 passed", finished.stderr)
    assert "Evals passed" in finished.stdout
    assert "\x1b" not in finished.output


def test_a_terminal_gets_progress_and_colour(project):
    project.suite("import time\ndef answer(text):\n    time.sleep(0.6)\n    return text\n")
    shown = in_terminal(project)
    assert re.search(r"─.* 0 of 3 samples[^\n]*\r\x1b\[K", shown)
    assert "\x1b[1;32mEvals passed" in shown
    project.env["NO_COLOR"] = "1"
    assert not re.search(r"\x1b\[[\d;]*m", in_terminal(project))
    project.env["CI"] = "true"
    assert "\x1b" not in in_terminal(project)


@pytest.mark.parametrize("scores_only", [False, True])
def test_verbose_shows_each_sample_unless_only_scores_are_kept(project, scores_only):
    project.write("evals/scorer.py", SCORER)
    checks = [{"python": "scorer.py:check"}, {"contains": "the-needle"}]
    project.suite(REPORTING_AGENT, [{"id": "a", "input": "the-input"}], assertions=checks)
    finished = project.run("--verbose", *["--scores-only"] * scores_only)
    assert len(re.findall("^FAILED a in demo, sample", finished.stderr, re.M)) == len(finished.samples)
    texts = ["the-input", "the-answer", "the-argument", "the-result", "the-reasoning", "the-needle"]
    if scores_only:
        everything = finished.output + finished.read("comment.md") + finished.read("junit.xml")
        assert [text for text in texts if text in everything] == []
        assert "Scores only" in finished.read("comment.md")
    else:
        assert [text for text in [*texts, "nova-2", "1,200 tokens in"] if text not in finished.stderr] == []


def test_nothing_printed_has_a_secret_a_command_or_a_control_character(project):
    project.env["SHOP_API_KEY"] = "sk-live-0123456789abcdef"
    agent = "import os\ndef answer(text):\n    return text + os.environ['SHOP_API_KEY']\n"
    awkward = "\n::error::a\r::warning::b ##[group]c \x1b[2J\x07"
    rows = [{"id": f"{awkward}{n}", "input": awkward.ljust(n, "x")} for n in (50, 390, 490, 590, 3990)]
    project.suite(agent, rows, assertions=[{"equals": "no"}], samples=1)
    finished = project.run("--verbose")
    assert finished.code == 1
    for text in (finished.output, finished.read("comment.md")):
        assert "***" in text
        assert "sk-l" not in text
        assert not has_workflow_command(text)
        assert not re.search("[\x00-\x08\x0b-\x1f]", text)
    assert "\x1b[2J" not in in_terminal(project, "--verbose")


def test_an_ascii_locale_loses_no_verdict(project):
    project.suite(rows=[{"id": "返金", "input": "é" * 999}], assertions=[{"equals": "no"}])
    project.env["PYTHONIOENCODING"] = "ascii"
    finished = project.run("--verbose")
    assert finished.code == 1
    assert r"\u8fd4\u91d1" in finished.stdout
    assert r"\xe9..." in finished.stdout


@pytest.mark.parametrize(("expected", "code"), [("hello", 0), ("no", 1)])
def test_a_closed_pipe_changes_neither_the_exit_code_nor_the_reports(project, expected, code):
    project.suite(assertions=[{"equals": expected}])
    reader, writer = os.pipe()
    os.close(reader)
    with run_into(project, writer, "--verbose", "--out", "out") as process:
        os.close(writer)
    assert process.returncode == code
    assert (project.root / "out" / "comment.md").exists()
