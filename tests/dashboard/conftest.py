import re
import shutil

import pytest

from tests.support.dashboard import MARKUP, new_key, serving
from tests.support.project import Project

# Chromium otherwise calls its maker at every start.
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# A test's server may stop while the browser is still fetching the page's icon.
_HARMLESS = "status of 4|ERR_CONNECTION|ERR_EMPTY|ERR_SOCKET_NOT_CONNECTED"


@pytest.fixture
def dashboard(project):
    with serving(project) as server:
        yield server


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """A server with sign-in, shared by a module: `.keys` has one of each role."""
    project = Project(tmp_path_factory.mktemp("team") / "server")
    keys = {role: new_key(project, role) for role in ("upload", "read", "run")}
    with serving(project, "--max-upload", 2) as server:
        server.keys, server.project = keys, project
        yield server


# Not for the session: Playwright keeps an event loop running, which would break other tests' asyncio.run.
@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if chromium is None:
        pytest.skip("Chromium is not on PATH")
    playwright.expect.set_options(timeout=30_000)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=OFFLINE)


@pytest.fixture
def page(browser):
    """Fails the test on a script error, a breach of the page's policy, or a request to anywhere else."""
    faults = []

    def hear(message):
        if message.type == "error" and not re.search(_HARMLESS, message.text):
            faults.append(message.text)

    with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", hear)
        own = ("file:", "data:", "http://127.0.0.1:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        yield page
    assert not faults


@pytest.fixture
def tau_runs(project, shared_data):
    """tau-bench's airline episodes (sierra-research, MIT): trials 0 and 1, then 2 and 3 against those."""
    lines = (shared_data / "tau_airline_transcripts.jsonl").read_bytes().splitlines(keepends=True)
    project.suite(
        {"recorded": "messages"},
        name="airline",
        dataset={"path": "episodes.jsonl", "id": "task", "input": "instruction"},
        assertions=[{"name": "reward", "expr": "reward == 1"}, {"tool_called": "get_user_details"}],
        gate={"min_pass_rate": 0.1},
    )
    runs = []
    for trials in (b'"trial":0,', b'"trial":1,'), (b'"trial":2,', b'"trial":3,'):
        project.write("evals/episodes.jsonl", b"".join(x for x in lines if any(t in x[:40] for t in trials)))
        baseline = ["--baseline", runs[0].folder] if runs else []
        runs.append(project.run(*baseline, out=f".evalkit/runs/{len(runs)}"))
    return runs


@pytest.fixture
def large_run(project):
    """10,000 rows, of which every thousandth fails."""
    rows = [
        {"id": f"row-{n}", "input": f"question {n} end", "tags": [f"group-{n % 4}"]} for n in range(10_000)
    ]
    agent = "def answer(text):\n    return 'no idea' if text.endswith('999 end') else f'answer to {text}'\n"
    project.suite(agent, rows, assertions=[{"contains": "answer"}])
    return project.run(out=".evalkit/runs/large")


@pytest.fixture
def hostile_runs(project):
    """A baseline and a run with markup in every field that a user or a model can fill."""
    agent = f"""
        import os
        M = {MARKUP!r}
        def answer(text, model=None, provider=None):
            call = {{"name": M, "arguments": {{M: M}}, "result": M}}
            output = M + os.environ["ENDING"]
            messages = [{{"role": "user", "content": M}}, {{"role": "assistant", "content": output}}]
            said = dict.fromkeys(["model", "provider", "finish_reason", "context"], M)
            return {{"output": output, "messages": messages, "tool_calls": [call], "failovers": [M], **said}}
        def score(response, row):
            return {{"score": response["output"].endswith("old") * 1, "reasoning": M}}
    """
    rows = [{"id": MARKUP, "input": MARKUP, "expected": MARKUP, "tags": [MARKUP]}]
    assertions = [{"name": MARKUP, "python": "demo_agent.py:score"}, {"equals": "{{ expected }}old"}]
    path = project.suite(agent, rows, assertions=assertions, models=["default", f"a/{MARKUP}"], samples=1)
    path.write_text(path.read_text().replace("{", '{"name": "<b id=injected>suite</b>",', 1))
    project.env["ENDING"] = "old"
    baseline = project.run(out=".evalkit/runs/before")
    project.env["ENDING"] = "new"
    current = project.run("--baseline", baseline.folder, out=".evalkit/runs/after")
    assert (baseline.code, current.code) == (0, 1), baseline.output + current.output
    return baseline, current
