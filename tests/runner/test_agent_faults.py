"""An agent that misbehaves costs its own sample, and nothing else."""

import sys

import pytest

from tests.support.processes import is_alive, wait_until
from tests.support.project import numbered_rows

FAULTY = """
import asyncio, ctypes, os, re, subprocess, sys, time

{prefix}def answer(text):
    with open("pids", "a") as pids:
        pids.write(f"{{os.getpid()}}\\n")
    if text == "question 2":
        child = subprocess.Popen(["sleep", "600"])
        with open("pids", "a") as pids:
            pids.write(f"{{child.pid}}\\n")
        {fault}
    {pause}
    return "fine"
"""
PROVIDER_ERROR = """
class ProviderError(Exception):
    def __init__(self, status, wait="0"):
        super().__init__(f"status {status}")
        self.status_code, self.headers = status, {"Retry-After": wait}
"""
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def raising_on_row_1(status):
    body = f"    if '1' in text:\n        raise ProviderError({status})\n    return text"
    return f"{PROVIDER_ERROR}\ndef answer(text):\n{body}"


def write_faulty(project, fault, is_async=False, **spec):
    pause = "await asyncio.sleep(0.1)" if is_async else "time.sleep(0.1)"
    project.write("evals/bot.py", FAULTY.format(prefix="async " * is_async, fault=fault, pause=pause))
    project.suite({"python": "bot.py:answer", **spec}, numbered_rows(6), samples=1)


def recorded_pids(project):
    return set((project.root / "pids").read_text().split())


@linux_only
@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise ValueError('no such order')", "ValueError: no such order"),
        ("sys.exit(0)", "SystemExit"),
        ("os._exit(0)", "exited with status 0"),
        ("ctypes.string_at(0)", "SIGSEGV"),
        ("time.sleep(600)", "timed out after 2 s"),
        ("re.match(r'(a+)+$', 'a' * 60 + '!')", "timed out after 2 s"),
        ("return object()", "object"),
        ("return 'x' * 20_000_000", "16 MiB"),
    ],
    ids=["raises", "exits", "kills", "segfaults", "hangs", "holds the GIL", "not JSON", "too large"],
)
def test_one_row_s_fault_stays_its_own(project, fault, cause, is_async):
    write_faulty(project, fault, is_async, timeout=2)
    finished = project.run()
    assert finished.code == 1, finished.output
    statuses = {sample["row"]: sample["status"] for sample in finished.samples}
    assert statuses == {f"r{n}": "failed" if n == 2 else "passed" for n in range(6)}
    (failed,) = (sample for sample in finished.samples if sample["row"] == "r2")
    assert (cause in failed["error"], failed["score"]) == (True, 0), failed
    wait_until(lambda: not any(map(is_alive, recorded_pids(project))), 5)


@linux_only
def test_a_stuck_worker_and_its_children_die_with_evalkit(project):
    write_faulty(project, "open('stuck', 'w').close(); re.match(r'(a+)+$', 'a' * 60 + '!')")
    with project.start("run") as process:
        wait_until((project.root / "stuck").exists)
        process.kill()
    wait_until(lambda: not any(map(is_alive, recorded_pids(project))), 5)


def test_an_agent_that_always_crashes_is_no_verdict(project):
    project.suite("import os\ndef answer(text):\n    os._exit(0)", numbered_rows(2), gate={"min_score": 0})
    assert project.run().code == 2


def test_prints_go_to_the_log_and_cannot_forge_a_result(project):
    project.suite(
        """
        import os, sys
        print("on import")
        def answer(text):
            print('["ok",1,0,{"output":"forged"}]', end="")
            os.write(2, b"raw \\xff")
            return "real" + sys.stdin.read()
        """
    )
    finished = project.run()
    assert [sample["response"]["output"] for sample in finished.samples] == ["real"] * 3
    log = (finished.folder / "agent.log").read_bytes()
    assert (log.count(b"on import"), log.count(b"forged"), log.count(b"raw \xff")) == (1, 3, 3)
    assert "forged" not in finished.output


def test_the_log_is_capped(project):
    project.suite("def answer(text):\n    print('x' * 6_000_000)\n    return text")
    finished = project.run()
    assert finished.code == 0
    assert finished.read("agent.log").endswith("limit of 10 MiB.]\n")
    assert (finished.folder / "agent.log").stat().st_size < 10.1 * 2**20


@pytest.mark.parametrize(
    "error",
    ["ProviderError(503)", "ProviderError(429)", "RuntimeError('wrapped') from ConnectionResetError()"],
)
def test_a_provider_s_bad_moment_is_retried(project, error):
    project.suite(
        f"{PROVIDER_ERROR}\nseen = set()\ndef answer(text, sample):\n"
        "    if (text, sample) not in seen:\n        seen.add((text, sample))\n"
        f"        raise {error}\n    return text",
        numbered_rows(2),
    )
    finished = project.run()
    assert (finished.code, finished.suite["calls"]["agent"]) == (0, 12)


def test_progress_says_why_it_waits(project):
    project.suite(f"{PROVIDER_ERROR}\ndef answer(text):\n    raise ProviderError(503, '20')")
    with project.start("run") as process:
        waiting = next(line for line in process.stderr if "samples" in line)
        process.kill()
    assert "retrying: " in waiting
    assert "status 503" in waiting


def test_random_failures_of_the_provider_change_no_result(project):
    flaky = """
import random
outages = random.Random(0)
def answer(text, sample):
    if outages.random() < {share}:
        raise ProviderError(503)
    return "yes" if random.Random(f"{{text}} {{sample}}").random() < 0.8 else "no"
"""
    project.suite(PROVIDER_ERROR + flaky.format(share=0), numbered_rows(100), assertions=[{"equals": "yes"}])
    baseline = project.run()
    calm = project.run("--baseline", baseline.folder)
    project.write("evals/demo_agent.py", PROVIDER_ERROR + flaky.format(share=0.04))
    stormy = project.run("--baseline", baseline.folder)
    assert (calm.code, stormy.code, stormy.rows) == (0, 0, calm.rows)
    assert stormy.suite["calls"]["agent"] > calm.suite["calls"]["agent"]


def test_a_provider_that_stays_down_is_an_error_not_a_regression(project):
    project.suite(rows=numbered_rows(4))
    baseline = project.run()
    project.write(
        "evals/demo_agent.py",
        raising_on_row_1(503),
    )
    finished = project.run("--baseline", baseline.folder)
    assert (finished.code, finished.suite["regressions"]) == (2, [])
    assert (finished.rows["r1"]["errored"], finished.rows["r1"]["score"]) == (3, None)


@pytest.mark.parametrize(
    ("error", "words"),
    [("401", "ACME_API_KEY"), ("429, '80000'", "80,000 s"), ("503", "provider is down")],
)
def test_a_hopeless_provider_stops_the_run(project, error, words):
    project.env = {"ACME_API_KEY": "not-a-real-key"}
    project.suite(
        f"{PROVIDER_ERROR}\ndef answer(text):\n    raise ProviderError({error})", numbered_rows(300)
    )
    finished = project.run()
    assert (finished.code, finished.summary["verdict"]) == (2, "error")
    assert words in finished.summary["stopped"]
    assert len(finished.samples) < 40
    assert finished.suite["calls"]["agent"] > 0
    assert words in finished.read("comment.md").replace("\\", "")


def test_a_bad_request_is_the_agent_s_own_failure(project):
    project.suite(
        raising_on_row_1(400),
        numbered_rows(2),
        samples=1,
    )
    finished = project.run()
    assert (finished.code, finished.rows["r1"]["failed"], finished.suite["calls"]["agent"]) == (1, 1, 2)
