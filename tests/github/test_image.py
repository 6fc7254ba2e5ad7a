"""`docker run` on a mounted project."""

import os
import re
import shlex
import subprocess
import time

import pytest

from tests.support.docs import code_blocks
from tests.support.github.runner import OWNER
from tests.support.model_server import ModelServer, verdict
from tests.support.project import Finished

pytestmark = pytest.mark.container


@pytest.fixture
def docker_run(engine, image, project):
    def run(*arguments, options=()):
        for path in (project.root, *project.root.rglob("*")):
            if path.name != "was-roots":
                os.lchown(path, OWNER, -1)
        command = engine.run_command("-v", f"{project.root}:/workspace", *options, image, *arguments)
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
        return Finished(done.returncode, done.stdout, done.stderr, project.root / "out")

    return run


def owners(project):
    return {path.lstat().st_uid for path in project.root.rglob("*") if path.name != "was-roots"}


def test_the_docs_commands_record_a_baseline_and_a_regression_is_caught(docker_run, project):
    project.suite(assertions=[{"equals": "hello"}])
    for line in code_blocks("docs/docker.md", "sh")[1].splitlines():
        words = shlex.split(line.replace("$(id -u):$(id -g)", f"{OWNER}:{OWNER}"))
        assert words[:5] == ["docker", "run", "--rm", "-v", "$PWD:/workspace"]
        done = docker_run(words[-1], options=words[5 : words.index("evalkit")])
        assert done.code == 0, done.output
        assert owners(project) == {OWNER}
    project.suite("def answer(text):\n    return 'goodbye'\n", assertions=[{"equals": "hello"}])
    done = docker_run("run", "--out", "out")
    assert (done.code, done.suite["regressions"]) == (1, ["a"])
    assert docker_run("run", "absent.eval.yaml").code == 2


@pytest.mark.parametrize("user", [(), ("--user", f"{OWNER}:{OWNER}")], ids=["root", "user"])
def test_an_agent_with_pydantic_1_and_a_judge_through_litellm(docker_run, project, user):
    project.write("requirements.txt", "pydantic==1.10.22\n")
    agent = "import pydantic\ndef answer(_):\n    open('note', 'w')\n    return str(pydantic.VERSION)\n"
    with ModelServer(verdict(10)) as server:
        judge = {"model": "openai/judge", "api_base": server.url}
        project.suite(agent, judge=judge, assertions=[{"equals": "1.10.22"}, {"judge": "Is it a version?"}])
        options = (*user, "-e", "OPENAI_API_KEY=local-key", "-e", "UV_PYTHON_DOWNLOADS=never")
        done = docker_run("run", "--out", "out", options=options)
    assert done.code == 0, done.output
    assert done.suite["calls"]["judge"] == 3
    assert owners(project) == {OWNER}


def test_only_new_files_change_hands_and_links_are_not_followed(docker_run, project):
    project.suite(
        "import os\ndef answer(_):\n    os.symlink('/workspace/was-roots', 'link')\n    return 'x'\n",
        samples=1,
    )
    theirs = project.write("was-roots", "")
    time.sleep(2.5)  # older than any clock's slack
    assert docker_run("run").code == 0
    assert (theirs.stat().st_uid, owners(project)) == (os.geteuid(), {OWNER})


def test_a_run_compiles_nothing_and_the_dashboard_is_left_out(docker_run):
    imports = "import evalkit.github.action, evalkit.cli.run, litellm, litellm.llms.anthropic.chat.handler"
    options = ("-e", "LITELLM_OFFLINE_MODE=true", "--entrypoint", "/opt/evalkit/venv/bin/python")
    done = docker_run("-v", "-c", imports, options=options)
    assert done.code == 0
    assert re.findall(r"# created '(.*)'", done.stderr) == []
    assert "No module named 'starlette'" in docker_run("-c", "import starlette", options=options).stderr
    assert "evalkit, version" in docker_run("--version", options=("--entrypoint", "evalkit")).stdout
