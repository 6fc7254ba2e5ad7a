"""A run's id, and where in the project's history it was made."""

import os
import subprocess
from datetime import UTC, datetime
from pathlib import Path

from evalkit.runs.records import RunInfo


def describe_run(root: Path) -> RunInfo:
    now = datetime.now(UTC)
    info = RunInfo(
        id=f"{now:%Y%m%d-%H%M%S}-{os.urandom(3).hex()}",
        created=now.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
    )
    for line in _git_status(root):
        name, _, value = line.removeprefix("# ").partition(" ")
        if name == "branch.oid" and value != "(initial)":
            info.commit = value
        elif name == "branch.head" and value != "(detached)":
            info.branch = value
        elif not line.startswith("#"):
            info.dirty = True
    return info


def repository_root(root: Path) -> Path:
    """`root` itself outside a repository."""
    return next((folder for folder in (root, *root.parents) if (folder / ".git").exists()), root)


def _git_status(root: Path) -> list[str]:
    if not (repository_root(root) / ".git").exists():
        return []
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--untracked-files=no"]
    try:
        return (
            subprocess.run(command, cwd=root, capture_output=True)
            .stdout.decode(errors="replace")
            .splitlines()
        )
    except OSError:  # the image has no git
        return []
