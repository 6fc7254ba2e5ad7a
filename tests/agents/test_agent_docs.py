"""The examples in docs/agents.md and docs/python.md."""

import json
import shlex
import subprocess
import sys

import pytest

from tests.support.docs import code_blocks
from tests.support.model_server import ModelServer, Reply

SPECS = code_blocks("docs/agents.md", "yaml")


def serve(request):
    """Both the page's HTTP agent and its model."""
    if not request.path.endswith("/chat"):
        return "Yes."
    trace = {"tools": [{"name": "get_order"}], "tokens_in": 7}
    return Reply(raw=json.dumps({"reply": {"text": "Shipped."}, "trace": trace}).encode())


@pytest.mark.parametrize("spec", SPECS, ids=[spec.split()[1] for spec in SPECS])
def test_each_spec_passes(project, spec):
    for source in code_blocks("docs/agents.md", "python"):
        project.write(f"evals/{source.split()[1]}", source)
    project.write("evals/page.eval.yaml", spec)
    with ModelServer(serve) as server:
        project.env.update(
            AGENT_URL=server.url, AGENT_TOKEN="t", OPENAI_BASE_URL=server.url, OPENAI_API_KEY="k"
        )
        finished = project.run("--samples", "1")
    assert finished.code == 0, finished.output


def test_the_python_examples_run(project):
    project.suite()
    for source in code_blocks("docs/python.md", "python"):
        assert subprocess.run([sys.executable, "-c", source], cwd=project.root).returncode == 0


def test_the_pytest_commands_run(project):
    project.suite(name="support")
    (commands,) = code_blocks("docs/python.md", "sh")
    for line in commands.splitlines():
        arguments = [sys.executable, "-m", *shlex.split(line, comments=True)]
        assert (
            "1 passed" in subprocess.run(arguments, cwd=project.root, capture_output=True, text=True).stdout
        )
