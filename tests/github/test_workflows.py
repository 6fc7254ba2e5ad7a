"""Every workflow that the project ships or shows, the release, and the docs' other examples."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.support.docs import PAGES, code_blocks
from tests.support.github.loopback import Loopback, Reply
from tests.support.github.projects import agent, zipped
from tests.support.github.runner import ACTION, pull_request, push
from tests.support.project import REPOSITORY


def run(*command, cwd, **env):
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **env}, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def workflows(project):
    """A repository with ours, those in the docs, and the one that `init` writes."""
    assert project.evalkit("init").code == 0
    (written,) = (folder := project.root / ".github/workflows").iterdir()
    written.rename(folder / "from-init.yml")
    shutil.copytree(REPOSITORY / ".github", folder.parent, dirs_exist_ok=True)
    for name in ("action.yml", "Dockerfile"):
        shutil.copy(REPOSITORY / name, project.root)
    for page in PAGES:
        for number, block in enumerate(code_blocks(page, "yaml")):
            if re.search("^jobs:", block, re.M):
                (folder / f"{page.stem}-{number}.yml").write_text(block)
    assert len(list(folder.iterdir())) >= 8
    subprocess.run(["git", "init", "--quiet"], cwd=project.root, check=True)
    return project.root


def test_actionlint(workflows, tool):
    # As a local action, so that the examples' inputs are checked against action.yml.
    for path in workflows.glob(".github/workflows/*"):
        path.write_text(re.sub(r"uses: org/evals-action@\w+", "uses: ./", path.read_text()))
    assert run(tool("actionlint"), cwd=workflows) == (0, "")


def test_zizmor(workflows, tool):
    code, said = run(tool("zizmor"), "--offline", "--strict-collection", ".", cwd=workflows)
    assert code == 0, said


def test_the_docs_list_every_input_and_output():
    page = (REPOSITORY / "docs/action.md").read_text()
    for heading in ("inputs", "outputs"):
        section = page.partition(f"## {heading.title()}\n")[2].partition("\n## ")[0]
        assert set(re.findall(r"^\| `([\w-]+)`", section, re.M)) == ACTION[heading].keys()


def test_our_own_workflow_passes_on_the_example(hub, action):
    step = yaml.safe_load((REPOSITORY / ".github/workflows/evals.yml").read_text())["jobs"]["quickstart"][
        "steps"
    ][-1]
    folder = step["with"]["working-directory"]
    sources = [path for kind in ("py", "yaml", "jsonl") for path in (REPOSITORY / folder).rglob(f"*.{kind}")]
    pushed = push(hub, {str(path.relative_to(REPOSITORY)): path.read_bytes() for path in sources})
    action(pushed, expect=0, working_directory=folder)
    step = action(pull_request(hub, hub.open_pull(agent())), expect=0, working_directory=folder)
    assert step.outputs["baseline"] == pushed.sha


def test_a_release_tags_a_commit_that_uses_the_image_by_digest(project, tmp_path):
    digest, remote = "sha256:" + "ab" * 32, tmp_path / "remote.git"
    docker = tmp_path / "docker"
    docker.write_text(f'#!/bin/sh\necho "$@" >> "$0.log"\necho \'{{"digest": "{digest}"}}\'\n')
    docker.chmod(0o755)

    def git(*arguments, cwd=project.root):
        code, said = run(
            "git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments, cwd=cwd
        )
        assert code == 0, said
        return said.strip()

    def release(version):
        git("checkout", "--quiet", "-B", "main", *(["main"] if git("branch", "--list", "main") else []))
        project.write("evalkit/__init__.py", f'__version__ = "{version}"\n')
        git("add", ".")
        git("commit", "--allow-empty", "-m", version)
        path = f"{tmp_path}{os.pathsep}{os.environ['PATH']}"
        return run(REPOSITORY / ".github/release.sh", "registry.invalid/bot", cwd=project.root, PATH=path)

    git("init", "--bare", remote)
    git("init")
    git("remote", "add", "origin", remote)
    shutil.copy(REPOSITORY / "action.yml", project.root)
    assert [release(version)[0] for version in ("1.0.0", "1.1.0")] == [0, 0]
    assert git("rev-parse", "v1", cwd=remote) == git("rev-parse", "v1.1.0", cwd=remote)
    image = yaml.safe_load(git("show", "v1:action.yml", cwd=remote))["runs"]["image"]
    assert image == f"docker://registry.invalid/bot@{digest}"
    assert yaml.safe_load(git("show", "main:action.yml"))["runs"]["image"] == "Dockerfile"
    assert f"bot:{git('rev-parse', 'main')}-arm64" in docker.with_suffix(".log").read_text()
    assert "already released" in release("1.1.0")[1]


def test_the_gitlab_job_uses_the_last_artifact_as_its_baseline(project):
    script = "\n".join(yaml.safe_load(code_blocks("docs/other-ci.md", "yaml")[1])["evals"]["script"])
    replies = [Reply(404)]
    gitlab = Loopback([("GET", "/projects/7/jobs/artifacts/main/download", lambda _: replies[-1])])
    variables = {"CI_API_V4_URL": gitlab.url, "CI_PROJECT_ID": "7", "CI_DEFAULT_BRANCH": "main"}
    variables["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

    def job():
        return run("bash", "-ec", script, cwd=project.root, **variables)

    try:
        project.suite(assertions=[{"equals": "hello"}])
        assert job()[0] == 0
        files = project.root.glob("evalkit-results/*")
        replies.append(
            Reply(200, zipped({f"evalkit-results/{path.name}": path.read_bytes() for path in files}))
        )
        project.suite("def answer(_):\n    return 'goodbye'\n", assertions=[{"equals": "hello"}])
        code, said = job()
        assert (code, "1 row regressed" in said) == (1, True)
        replies.append(Reply(500))
        assert job()[0] == 2
    finally:
        gitlab.close()
