import json
import subprocess
import sys

import pytest

from tests.support.project import Finished

ROWS = [{"id": "greeting", "input": "hello"}, {"id": "farewell", "input": "bye"}]
ECHOES = {"assertions": [{"equals": "{{ input }}"}], "samples": 1}
BROKEN = "def answer(text):\n    return 'hello'\n"
FAILS_ON_SMALL = "def answer(text, provider=None, model=None):\n    return '' if model == 'small' else text\n"


@pytest.fixture
def run_pytest(project):
    project.write("tests/test_own.py", "def test_own():\n    pass\n")

    def run(*args):
        done = subprocess.run(
            [sys.executable, "-m", "pytest", "--strict-markers", *args],
            cwd=project.root,
            capture_output=True,
            text=True,
        )
        return Finished(done.returncode, done.stdout, done.stderr)

    return run


def plans(project):
    return [json.loads(path.read_text()) for path in project.root.glob(".evalkit/runs/*/run.json")]


def test_plain_pytest_runs_no_spec_and_imports_nothing_heavy(project, run_pytest):
    project.suite(BROKEN, ROWS, **ECHOES)
    project.write(
        "tests/test_own.py",
        """
        import sys
        def test_own():
            ours = {name for name in sys.modules if name.startswith(("evalkit", "msgspec", "litellm"))}
            assert ours == {"evalkit", "evalkit.pytest_plugin"}
        """,
    )
    finished = run_pytest()
    assert (finished.code, plans(project)) == (0, []), finished.output
    assert "1 passed" in finished.stdout


@pytest.mark.parametrize("settings", ["", "testpaths = tests", "testpaths = tests evals"])
def test_without_paths_it_adds_the_specs_in_evals(project, run_pytest, settings):
    project.write("pytest.ini", f"[pytest]\n{settings}\n")
    project.write("tests/elsewhere.eval.yaml", "not a spec")
    project.suite()
    finished = run_pytest("--evals")
    assert finished.code == 0, finished.output
    assert "2 passed" in finished.stdout
    assert "report.html" in finished.stdout


def test_a_regression_is_a_readable_failure(project, run_pytest):
    project.suite(rows=ROWS, **ECHOES)
    assert run_pytest("--evals", "--evals-out=before").code == 0
    project.suite(BROKEN, ROWS, **ECHOES)
    finished = run_pytest("--evals", "--evals-baseline=before")
    assert finished.code == 1
    for part in (
        "FAILED evals/demo.eval.yaml::demo",
        "evals/demo.jsonl:2: farewell",
        "Before: bye",
        "After: hello",
    ):
        assert part in finished.stdout
    assert "pytest_specs" not in finished.stdout


@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_all_suites_and_variants_share_one_run_and_its_budget(project, run_pytest, workers):
    project.suite(FAILS_ON_SMALL.replace("small", "none"), models=["default", "acme/small"])
    project.suite(name="other")
    baseline = project.run().folder
    project.suite(FAILS_ON_SMALL, models=["default", "acme/small"])
    finished = run_pytest("--evals", "-m", "evals", f"--evals-baseline={baseline}", *workers)
    assert "1 failed, 2 passed" in finished.stdout, finished.output
    assert "FAILED evals/demo.eval.yaml::demo[acme/small]" in finished.stdout
    (plan,) = plans(project)
    assert sum(suite["budget_share"] for suite in plan["suites"]) == pytest.approx(1)


def test_what_is_deselected_is_not_paid_for(project, run_pytest):
    project.suite(FAILS_ON_SMALL, models=["default", "acme/small"])
    project.suite(name="other")
    assert run_pytest("--evals", "-k", "default").code == 0
    (plan,) = plans(project)
    assert [(suite["name"], suite["variant"]) for suite in plan["suites"]] == [("demo", "default")]


@pytest.mark.parametrize(
    ("suite", "code", "said"),
    [
        (None, 4, "found no spec"),
        ({"sample": 2}, 2, "Did you mean 'samples'?"),
        ({"rows": []}, 1, "No verdict: evals/demo.jsonl"),
        ({"assertions": [{"tool_not_called": "refund"}]}, 1, "tool_calls"),
    ],
)
def test_no_verdict_is_never_green(project, run_pytest, suite, code, said):
    if suite is not None:
        project.suite(**suite)
    finished = run_pytest("--evals")
    assert finished.code == code
    assert said in finished.output


def test_a_spec_in_a_folder_that_pytest_passes_over_still_runs(project, run_pytest):
    project.suite(rows=ROWS, **ECHOES)
    spec = {"agent": {"recorded": "said"}, "dataset": [{"input": "hi", "said": "no"}], **ECHOES}
    project.write("evals/build/ci.eval.yaml", json.dumps(spec))
    assert "1 failed, 2 passed" in run_pytest("--evals").stdout
    assert run_pytest("--evals", "--ignore=evals/build").code == 0
