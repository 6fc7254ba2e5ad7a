"""Models in whole runs, through the command line."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.model_server import Reply, verdict
from tests.support.project import REPOSITORY

JUDGE = [{"judge": "Is polite."}]
ROWS = [{"id": f"r{number}", "input": f"Question {number}."} for number in range(10)]
# Notes what each Python process imports of litellm, and stops and notes any connection but to the server.
WATCHER = """
import os, sys

def note(text):
    with open(os.environ["WATCH_LOG"], "a") as log:
        print(text, file=log)

def watch(event, arguments):
    if event == "import" and arguments[0] == "litellm":
        note("imported litellm")
    address = {"socket.connect": arguments[1:2], "socket.getaddrinfo": [arguments[:2]]}.get(event, [None])[0]
    if address and f"//{address[0]}:{address[1]}/" not in os.environ["WATCH_URL"]:
        note(f"{event} {address}")
        raise PermissionError(address)

sys.addaudithook(watch)
"""


@pytest.fixture
def watched(project, server):
    log = project.write("watch.log", "")
    project.write("watcher/sitecustomize.py", WATCHER)
    project.env |= {
        "PYTHONPATH": str(project.root / "watcher"),
        "WATCH_LOG": str(log),
        "WATCH_URL": server.url,
    }
    return lambda: log.read_text().splitlines()


def test_unchanged_answers_need_only_the_baselines_folder(project, server, watched):
    assertions = [*JUDGE, {"similar": "Question", "threshold": 0.1}]
    project.suite(rows=ROWS, judge=server.spec(), embeddings=server.spec(), assertions=assertions)
    project.write("openai.py", "raise SystemExit('the project stands in for a package')")
    main = project.run()
    assert (main.code, main.suite["calls"]["judge"]) == (0, len(server.requests)), main.output
    assert sum(request.path.endswith("completions") for request in server.requests) == 30
    assert watched() == ["imported litellm"]

    shutil.rmtree(project.root / ".evalkit")
    server.requests.clear()
    branch = project.run("--baseline", main.folder)
    assert (branch.code, branch.suite["calls"]["judge"], server.requests) == (0, 0, [])
    assert watched() == ["imported litellm"]


def test_no_provider_reaches_past_its_server_or_reads_dotenv(project, server, watched):
    providers = ("openai", "anthropic", "gemini", "ollama", "ollama_chat", "hosted_vllm", "groq", "mistral")
    names = [
        "openai/meta-llama/Llama-3.1-8B",
        "anthropic/claude-sonnet-5",
        *(f"{p}/llama3" for p in providers),
    ]
    assertions = [{**JUDGE[0], "model": server.spec(name)} for name in names]
    project.suite(assertions=assertions, samples=1)
    project.write(".env", "OPENAI_ORGANIZATION=from-dotenv")
    run = project.run()
    assert watched() == ["imported litellm"], run.output
    assert len(server.requests) >= len(names)
    assert "from-dotenv" not in str(server.requests)
    assert "litellm" not in run.output.lower()


def test_a_judge_down_for_most_rows_is_no_pass_even_when_negated(project, server):
    down = Reply(status=503, headers={"Retry-After": "0"})
    server.script = lambda request: (
        verdict(0) if "Question 8" in request.text or "Question 9" in request.text else down
    )
    assertions = [{**JUDGE[0], "negate": True}]
    project.suite(rows=ROWS, samples=1, judge=server.spec(), assertions=assertions, gate={"min_score": 0.9})
    run = project.run()
    assert run.code == 2
    assert "2 of 10 scored" in run.output


def test_a_refused_key_stops_the_run_with_reports_and_leaks_nowhere(project, server):
    project.env["OPENAI_API_KEY"] = "sk-sesame-0123456789"
    server.script = lambda request: Reply(f"Bad key: {request.headers['authorization']}", 401)
    project.suite(rows=ROWS, judge=server.spec(), assertions=JUDGE)
    run = project.run()
    assert (run.code, len(server.requests) <= 4) == (2, True)
    assert "OPENAI_API_KEY" in run.output
    assert "OPENAI_API_KEY" in run.read("comment.md").replace("\\", "")
    assert "sesame" not in run.output + "".join(path.read_text() for path in run.folder.iterdir())


@pytest.mark.parametrize("role", ["judge", "agent"])
def test_a_missing_key_is_told_without_litellm(project, server, watched, role):
    models = {"judge": server.spec(), "agent": server.spec(), role: server.spec(api_key_env="UNSET_LOGIN")}
    project.suite(**models, assertions=JUDGE)
    run = project.run()
    assert (run.code, watched()) == (2, [])
    assert "UNSET_LOGIN is not set" in run.output


def test_the_callers_process_is_left_as_it_was(project, server):
    project.suite(judge=server.spec(), assertions=JUDGE, samples=1)
    script = """if True:
        import os, sys, evalkit
        before = dict(os.environ)
        assert evalkit.run().suites[0].calls.judge == 1
        assert "litellm" not in sys.modules and os.environ == before
        try:
            sys.exit(f"a process is left: {os.waitpid(-1, os.WNOHANG)}")
        except ChildProcessError:
            pass
    """
    subprocess.run([sys.executable, "-c", script], cwd=project.root, check=True, timeout=180)


def test_the_policy_example(project, server):
    def reads_its_prompt(request):
        return request.messages[0]["content"].partition("Policy:")[2] or "Thirty days, I think."

    server.script = reads_its_prompt
    project.env["OPENAI_BASE_URL"] = server.url
    shutil.copytree(REPOSITORY / "examples" / "policy", project.root, dirs_exist_ok=True)
    before = project.run()
    assert (before.code, before.suite["calls"]["agent"]) == (0, 12), before.output
    prompt = project.root / "evals" / "prompt.md"
    prompt.write_text(prompt.read_text().partition("Policy:")[0])
    after = project.run("--baseline", before.folder)
    assert after.code == 1
    assert "Thirty days, I think" in after.read("comment.md")


def test_ping_calls_each_model_once(project, server):
    project.env |= {"JUDGE_LOGIN": "sesame-0123456789", "AZURE_API_BASE": server.url}
    server.script = lambda request: Reply(status=401) if request.body["model"] == "strict" else "pong"
    project.suite(
        server.spec("openai/small"),
        models=["default", "openai/large"],
        judge=server.spec("openai/small"),
        embeddings=server.spec("openai/vectors"),
        assertions=[{**JUDGE[0], "model": server.spec("openai/strict", api_key_env="JUDGE_LOGIN")}],
    )
    project.suite(name="own", models=["default", "azure/hop", "acme/hop"])
    pinged = project.evalkit("ping")
    assert sorted(request.body["model"] for request in server.requests) == [
        "large",
        "small",
        "strict",
        "vectors",
    ]
    marks = {line.split()[1]: line.split()[0] for line in pinged.stdout.splitlines()}
    assert marks == {
        **dict.fromkeys(["openai/small", "openai/large", "openai/vectors"], "ok"),
        **dict.fromkeys(["openai/strict", "azure/hop"], "failed"),
        "acme/hop": "skipped",
    }
    assert pinged.code == 2
    assert all(variable in pinged.stdout for variable in ("JUDGE_LOGIN", "AZURE_API_KEY"))


def test_ping_checks_the_dashboards_key(project, server):
    project.env |= {"EVALKIT_REPORT_URL": server.url, "EVALKIT_REPORT_KEY": "sesame-0123456789"}
    server.script = [Reply(raw=json.dumps({"name": "ci"}).encode()), Reply(status=401)]
    assert [project.evalkit("ping").code for _ in range(2)] == [0, 2]
