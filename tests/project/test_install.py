"""Installed outside the checkout, evalkit does what the README's demo shows."""

import os
import shutil
import subprocess
import sys

import pytest
from uv import find_uv_bin

from tests.support.project import REPOSITORY


def call(*command, **options):
    finished = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def as_wheel(source):
    call(find_uv_bin(), "build", "--quiet", "--python", sys.executable, source)  # by way of the sdist
    return next((source / "dist").glob("*.whl"))


def as_git_url(source):
    git = ["git", "-c", "user.name=evalkit", "-c", "user.email=tests@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Import"]):
        call(*git, *arguments, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("packaged", [as_wheel, as_git_url])
def test_the_demo_catches_the_regression(tmp_path, packaged):
    source, environment = tmp_path / "source", tmp_path / "environment"
    shutil.copytree(
        REPOSITORY, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "node_modules", "dist")
    )
    call(find_uv_bin(), "venv", "--python", sys.executable, environment)
    lock = REPOSITORY / "requirements/runtime.txt"
    call(
        find_uv_bin(),
        "pip",
        "install",
        "--python",
        environment,
        "--constraint",
        lock,
        packaged(source),
        cwd=tmp_path,
    )
    shutil.rmtree(source)
    evalkit = environment / "bin/evalkit"
    shown = call(
        REPOSITORY / "scripts/demo", env={**os.environ, "EVALKIT": str(evalkit), "TMPDIR": str(tmp_path)}
    )
    assert "refund-no-receipt" in shown
    assert "caught the regression" in shown
    (fresh := tmp_path / "fresh").mkdir()
    call(evalkit, "init", cwd=fresh)
    assert "passed" in call(evalkit, "run", cwd=fresh)
