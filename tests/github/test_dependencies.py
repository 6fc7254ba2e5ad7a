"""The agent's interpreter and its dependencies."""

import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests.support.github.projects import suite, under, zipped
from tests.support.github.runner import OWNER, pull_request, push

OFFLINE = {"UV_OFFLINE": "1"}
AGENT = {"bot.py": "import pydantic\ndef answer(text):\n    return 'Right ' + pydantic.VERSION\n", **suite()}
# Builds the project with no download: an editable wheel that puts src/ on the path.
BACKEND = """
import shutil
def build_editable(folder, *_, **__):
    return shutil.copy("bot-1-py3-none-any.whl", folder).rpartition("/")[2]
"""


def wheel(name, version, files):
    info = f"{name}-{version}.dist-info"
    described = {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/RECORD": "",
    }
    return {f"{name}-{version}-py3-none-any.whl": zipped({**files, **described})}


def pydantic(version):
    """Not the pydantic that evalkit has."""
    return wheel("pydantic", version, {"pydantic.py": f"VERSION = '{version}'"})


def requirements(version, name="requirements.txt"):
    return {name: f"./pydantic-{version}-py3-none-any.whl\n", **pydantic(version)}


def pyproject(version, more=""):
    text = (
        '[project]\nname = "bot"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = ["pydantic"]\n'
        f'[tool.uv.sources]\npydantic = {{path = "pydantic-{version}-py3-none-any.whl"}}\n{more}'
    )
    return {"pyproject.toml": text, **pydantic(version)}


def answers(step):
    return {sample["response"]["output"] for sample in step.samples}


def test_each_commit_gets_its_own_requirements(hub, action):
    hub.commit({**AGENT, **requirements("0.1"), "pyproject.toml": "[tool.ruff]\n"})
    trigger = pull_request(hub, hub.open_pull(requirements("0.2")))
    # As setup-python and setup-uv leave them.
    of_the_host = ("VIRTUAL_ENV", "UV_PYTHON", "pythonLocation", "Python3_ROOT_DIR", "LD_LIBRARY_PATH")
    step = action(trigger, expect=0, env={**OFFLINE, **dict.fromkeys(of_the_host, "/absent")})
    assert answers(step) == {"Right 0.2"}
    assert "Right 0.1" in step.read("baseline.jsonl")
    assert not (step.workspace / ".venv").exists()


def locked(project, files):
    for name, content in files.items():
        project.write(name, content)
    uv = Path(sys.executable).with_name("uv")
    subprocess.run(
        [uv, "lock", "--quiet", "--offline", "--python", sys.executable], cwd=project.root, check=True
    )
    return (project.root / "uv.lock").read_text()


def test_a_lock_wins_and_is_left_as_it_is(hub, action, project):
    lock = locked(project, pyproject("0.3"))
    files = {**AGENT, **pydantic("0.3"), **pyproject("0.4"), **requirements("0.5"), "uv.lock": lock}
    step = action(push(hub, files), expect=0, env=OFFLINE)
    assert answers(step) == {"Right 0.3"}
    assert (step.workspace / "uv.lock").read_text() == lock


def test_a_member_of_a_uv_workspace_gets_what_the_workspace_locked(hub, quick_action, project):
    files = {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["bot"]\n', **under("bot", pyproject("0.3"))}
    files["uv.lock"] = locked(project, files)
    files |= under("bot", {**AGENT, **pyproject("0.4")})
    assert answers(quick_action(push(hub, files), expect=0, env=OFFLINE, working_directory="bot")) == {
        "Right 0.3"
    }


def test_a_pyproject_installs_its_dependencies_and_itself(hub, action):
    build = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    files = {**AGENT, **pyproject("0.4", build), **requirements("0.5"), "backend.py": BACKEND}
    files |= wheel("bot", "1", {"installed_only.py": ""})
    files["bot.py"] = "import installed_only\n" + files["bot.py"]
    step = action(push(hub, files), expect=0, env=OFFLINE)
    assert answers(step) == {"Right 0.4"}
    assert {path.lstat().st_uid for path in (*step.workspace.rglob("*"), *step.home.glob("home/**/*"))} == {
        OWNER
    }


def test_a_project_that_does_not_build_still_runs(hub, quick_action):
    files = {**AGENT, **pyproject("0.4", '[build-system]\nrequires = []\nbuild-backend = "absent"\n')}
    step = quick_action(push(hub, files), expect=0, env=OFFLINE)
    assert answers(step) == {"Right 0.4"}
    assert "The project itself was not installed" in step.stderr


def test_a_named_file_that_the_base_lacks_and_none(hub, quick_action):
    hub.commit({**AGENT, **requirements("0.1")})
    trigger = pull_request(hub, hub.open_pull(requirements("0.2", "evals/needs.txt")))
    step = quick_action(trigger, expect=0, env=OFFLINE, requirements="{workspace}/evals/needs.txt")
    assert (answers(step), step.suite["compared"]) == ({"Right 0.2"}, 4)
    (own,) = answers(quick_action(trigger, expect=0, requirements="None"))
    assert own.startswith("Right 2.")


@pytest.mark.parametrize(
    ("files", "setting", "said"),
    [
        ({"requirements.txt": "./absent-1-py3-none-any.whl"}, "auto", "could not be installed"),
        ({"pyproject.toml": "[project"}, "auto", "pyproject.toml: Expected"),
        ({}, "absent.txt", "nothing to install at absent.txt"),
    ],
)
def test_what_cannot_be_installed_gives_no_verdict(hub, quick_action, files, setting, said):
    step = quick_action(push(hub, {**AGENT, **files}), expect=2, env=OFFLINE, requirements=setting)
    assert said in step.step_summary


def test_outside_the_image_the_active_environment_then_venv_then_our_own(project, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    project.suite("import sys\ndef answer(_):\n    return sys.prefix\n", samples=1)
    assert answers(project.run()) == {sys.prefix}
    for name in (".venv", "active"):
        venv.create(project.root / name, symlinks=True)
    assert answers(project.run()) == {str(project.root / ".venv")}
    project.env["VIRTUAL_ENV"] = str(project.root / "active")
    assert answers(project.run()) == {str(project.root / "active")}
