import fcntl
import signal
import sys
from xml.etree import ElementTree

import pytest

from tests.agents.kinds import (
    NO_LIMIT_ON_FAILURES,
    by_row,
    command,
    everything_written,
    rows_named,
    run_measured,
)
from tests.support.processes import wait_until
from tests.support.project import read_jsonl

FAULTS = {
    "raise ValueError('no stock')": "ValueError: no stock",
    "sys.exit(3)": "exited with status 3",
    "print('an answer'); sys.exit(1)": "exited with status 1",
    "os._exit(0)": "status 0 and no answer",
    "os.kill(os.getpid(), 11)": "killed by SIGSEGV",
    "os.killpg(0, 9)": "killed by SIGKILL",
    "print('null')": "returned nothing",
    "print('[NaN]')": "is nan",
    "print('[' * 10_000 + ']' * 10_000)": "more than 100 levels",
    "print('[' * 101 + ']' * 101)": "more than 100 levels",
    "sys.stdout.buffer.write(b'caf\\xe9')": "not UTF-8",
    """print('{"output": "cut o')""": "not one whole JSON value",
    """print('{"output": "a"}\\nbye')""": "not one whole JSON value",
    """print('Loading...', end=''); print('{"output": "a"}')""": "Send logs to stderr",
    "print('Loading'); print(json.dumps({'model': 'm', 'output': 'a'}, indent=2))": "Send logs to stderr",
    """print('{"output": "a", "steps": "many"}')""": "`steps`",
}

# The lock is held for as long as the program or the child that it starts lives.
WITH_A_CHILD = """
import fcntl
lock = open("lock", "w")
fcntl.flock(lock, fcntl.LOCK_EX)
subprocess.Popen(["sleep", "600"], pass_fds=[lock.fileno()])
open("started", "w").close()
"""


def nothing_is_left(project):
    with (project.root / "evals/lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def test_a_fault_fails_its_own_sample_with_the_cause(project):
    rows = [{"id": str(n), "input": code} for n, code in enumerate(FAULTS)]
    neighbour = {"id": "neighbour", "input": "print('working', end='', file=sys.stderr); print('fine')"}
    project.suite(command(project, "exec(text)"), [*rows, neighbour], samples=1)
    finished = project.run()
    samples = by_row(finished)
    for row, cause in zip(rows, FAULTS.values(), strict=True):
        assert (samples[row["id"]]["status"], samples[row["id"]]["score"]) == ("failed", 0)
        assert cause in samples[row["id"]]["error"]
    assert (finished.code, samples["neighbour"]["status"]) == (1, "passed")
    assert "working" in finished.read("agent.log")


def test_a_program_that_hangs_is_killed_with_its_children(project):
    source = (
        WITH_A_CHILD.replace("pass_fds", "start_new_session=True, pass_fds")
        + "import signal; signal.signal(15, signal.SIG_IGN)\nprint('stuck', file=sys.stderr)\n"
    )
    project.suite(command(project, source + "time.sleep(600)", timeout=3), samples=1)
    assert "timed out after 3 s.\nstuck" in by_row(project.run())["a"]["error"]
    wait_until(lambda: nothing_is_left(project))


def test_a_child_that_keeps_stdout_open_neither_holds_up_the_answer_nor_survives(project):
    project.suite(command(project, WITH_A_CHILD + "print('done')"), samples=1)
    assert by_row(project.run())["a"]["response"]["output"] == "done"
    wait_until(lambda: nothing_is_left(project))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_the_run_leaves_no_process(project, stop):
    if stop == signal.SIGKILL and sys.platform != "linux":
        pytest.skip("only Linux can kill a group on behalf of a dead process")
    project.suite(command(project, WITH_A_CHILD + "time.sleep(600)"), samples=1)
    with project.start("run", "--out", "stopped") as process:
        wait_until((project.root / "evals/started").exists)
        process.send_signal(stop)
        process.communicate(timeout=60)
    assert process.returncode != 0
    assert (project.root / "stopped/summary.json").exists() == (stop != signal.SIGKILL)
    wait_until(lambda: nothing_is_left(project))


def test_floods_are_not_buffered(project):
    source = """
    for _ in range(1024 if text == "stdout" else 300):
        getattr(sys, text).write("x" * 2**20)
    print("done")
    """
    project.suite(command(project, source), rows_named("stdout", "stderr"), **NO_LIMIT_ON_FAILURES)
    assert run_measured(project) < 250
    samples = {sample["row"]: sample for sample in read_jsonl(project.root / "measured/samples.jsonl")}
    assert "limit of 16 MiB" in samples["stdout"]["error"]
    assert samples["stderr"]["status"] == "passed"


def test_an_echoed_key_is_checked_and_then_masked(project):
    key = project.env["ACME_API_KEY"] = "sk-0123456789abcdefghij"
    source = """
    key = os.environ["ACME_API_KEY"]
    for half in ("x" * 290 + key[:12], key[12:]):
        print(half, end="", file=sys.stderr, flush=True)
        time.sleep(0.05)
    print(key)
    sys.exit(text == "crash")
    """
    assertions = [{"matches": r"sk-\d{10}"}]
    project.suite(command(project, source), rows_named("echo", "crash"), assertions=assertions, samples=1)
    finished = project.run("--verbose")
    assert by_row(finished)["echo"]["status"] == "passed"
    assert key[:9] not in everything_written(finished)


def test_control_characters_and_a_lone_surrogate_leave_the_reports_readable(project):
    output = r"""print('{"output": "\\u001b[31m \\u0000 \\ufffe \\ud83d ]]>", "model": "\\udc00"}')"""
    project.suite(command(project, output), assertions=[{"equals": "other"}], samples=1)
    finished = project.run()
    assert finished.code == 1, finished.output
    assert "]]>" in by_row(finished)["a"]["response"]["output"]
    assert ElementTree.parse(finished.folder / "junit.xml").findall(".//failure")
