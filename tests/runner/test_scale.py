"""Large jobs stay within memory, and busy agents get every core."""

import pytest

from evalkit.agents.python_pool import CORES
from tests.support.project import numbered_rows

MIB = 2**20


def test_long_answers_leave_bounded_memory_and_small_reports(project):
    def run(word, *arguments):
        project.write("evals/demo_agent.py", f"def answer(text):\n    return text + ' {word}' * 25_000")
        return project.measured("--out", *arguments)

    project.suite(rows=numbered_rows(3000), samples=1, assertions=[{"ends_with": "yes"}])
    runs = [run("yes", "main"), run("nay", "change", "--baseline", "main")]
    assert [code for code, _ in runs] == [0, 1]
    assert max(peak for _, peak in runs) < 200
    sizes = {path.name: path.stat().st_size for path in (project.root / "change").iterdir()}
    for path in project.root.glob("*/*.jsonl"):
        path.unlink()  # nearly a gigabyte, which pytest would keep
    assert sizes["samples.jsonl"] > 3000 * 100_000
    assert sizes["comment.md"] < 65_536
    assert sizes["junit.xml"] < 5 * MIB
    assert sizes["report.html"] < 40 * MIB


@pytest.mark.skipif(CORES < 2, reason="needs two cores")
@pytest.mark.parametrize("prefix", ["", "async "])
def test_a_cpu_bound_agent_gets_more_workers(project, prefix):
    project.suite(
        f"""
        import os, time
        {prefix}def answer(text):
            until = time.thread_time() + 0.05
            while time.thread_time() < until:
                pass
            return str(os.getpid())
        """,
        numbered_rows(40),
    )
    workers = {sample["response"]["output"] for sample in project.run().samples}
    assert 1 < len(workers) <= CORES


def test_suites_with_one_agent_load_it_once(project):
    project.write("evals/bot.py", "open('loads', 'a').write('x')\ndef answer(text):\n    return text")
    for number in range(5):
        project.suite({"python": "bot.py:answer"}, name=f"suite-{number}")
    project.suite({"python": "bot.py:answer"}, name="one-at-a-time", concurrency=1)
    finished = project.run()
    assert [suite["verdict"] for suite in finished.summary["suites"]] == ["pass"] * 6
    assert (project.root / "loads").read_text() == "xx"
