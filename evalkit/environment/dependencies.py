"""Installs the agent's dependencies with uv, into an environment apart from evalkit's own."""

import re
import shutil
import subprocess
import sys
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from evalkit.agents.host import agent_environment
from evalkit.environment import python_in
from evalkit.errors import EvalkitError
from evalkit.scratch import scratch_folder
from evalkit.text import preview

# Exported by earlier steps of a workflow, these name the runner's folders and interpreters.
_HOST_SETTINGS = ("VIRTUAL_ENV", "CONDA_PREFIX", "UV_PYTHON", "UV_SYSTEM_PYTHON", "UV_LOCKED")


@cache
def python_with_dependencies(root: Path, requirements: str) -> Path:
    """`requirements` is auto, none or a path. With nothing to install, the interpreter is evalkit's own."""
    source = None if requirements == "none" else _source(root, requirements)
    if source is None:
        return Path(sys.executable)
    environment = scratch_folder()
    print(f"Installing the agent's dependencies from {source.name}", file=sys.stderr, flush=True)
    uv = _Uv(source, environment)
    if source.name == "uv.lock" or _in_locked_workspace(source):
        uv.require("sync", "--frozen", "--no-install-project")
        uv.install_project("sync", "--frozen")
    else:
        uv.require("venv", str(environment))
        install = ("pip", "install", "--python", str(environment))
        uv.require(*install, "--requirements", str(source), folder=root)
        if source.name == "pyproject.toml" and "build-system" in _read_toml(source):
            uv.install_project(*install, "--no-deps", "--editable", ".")
    return python_in(environment)


def _source(root: Path, requirements: str) -> Path | None:
    if requirements != "auto":
        named = root / requirements
        if source := named if named.is_file() else _find_in(named):
            return source
        raise EvalkitError(
            f"requirements: there is nothing to install at {requirements}. Give auto, none, or the path of "
            "a uv.lock, pyproject.toml or requirements file, from the working directory."
        )
    return _find_in(root)


def _find_in(folder: Path) -> Path | None:
    """A pyproject.toml that only configures tools gives way to a requirements.txt."""
    lock, pyproject, plain = (folder / name for name in ("uv.lock", "pyproject.toml", "requirements.txt"))
    if lock.is_file():
        return lock
    settings = _read_toml(pyproject) if pyproject.is_file() else {}
    project = settings.get("project", {})
    if (
        project.get("dependencies")
        or "dependencies" in project.get("dynamic", ())
        or "dependencies" in settings.get("tool", {}).get("poetry", {})
    ):
        return pyproject
    if plain.is_file():
        return plain
    return pyproject if project and "build-system" in settings else None


def _in_locked_workspace(source: Path) -> bool:
    """A member of a uv workspace has its lock in a folder above."""
    if source.name != "pyproject.toml":
        return False
    name = re.sub(r"[-_.]+", "-", _read_toml(source).get("project", {}).get("name", "")).lower()
    locks = (folder / "uv.lock" for folder in source.resolve().parent.parents)
    return any(
        name in _read_toml(lock).get("manifest", {}).get("members", ()) for lock in locks if lock.is_file()
    )


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise EvalkitError(f"{path.name}: {error}. Correct it, or set requirements to none.") from None


class _Uv:
    def __init__(self, source: Path, environment: Path) -> None:
        self._source = source
        # Packages run code as they build, so uv sees no more than the agent does.
        self._variables = {k: v for k, v in agent_environment().items() if k not in _HOST_SETTINGS}
        self._variables["UV_PROJECT_ENVIRONMENT"] = str(environment)

    def require(self, *arguments: str, folder: Path | None = None) -> None:
        if failure := self._run(arguments, folder):
            raise EvalkitError(
                f"The agent's dependencies in {self._source.name} could not be installed:\n{failure}\n"
                "Correct that file, or name another with the action's `requirements` input "
                "(EVALKIT_REQUIREMENTS under docker run)."
            )

    def install_project(self, *arguments: str) -> None:
        """Most agents import from the working directory, so a project that does not build can still run."""
        if failure := self._run(arguments, None):
            from evalkit.reports.escaping import log_text

            print(f"The project itself was not installed: {log_text(failure)}", file=sys.stderr)

    def _run(self, arguments: tuple[str, ...], folder: Path | None) -> str | None:
        program = shutil.which("uv", path=Path(sys.executable).parent) or shutil.which("uv")
        if program is None:
            raise EvalkitError("Installing the agent's dependencies needs uv. Install it, or pass --python.")
        finished = subprocess.run(
            [program, "--quiet", "--color=never", *arguments],
            cwd=folder or self._source.parent,
            env=self._variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if finished.returncode == 0:
            return None
        return preview(finished.stderr.strip() or f"uv exited with {finished.returncode}", 3000)
