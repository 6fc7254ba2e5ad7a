"""Builds and runs the image: with docker where an engine answers, else with podman."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache

from tests.support.project import REPOSITORY

STAND_IN_BASE = "localhost/python-base"


@dataclass(frozen=True)
class Engine:
    command: tuple
    base: str
    build_options: tuple = ()
    run_options: tuple = ()

    def build(self, tag, *options):
        options = (*self.build_options, *options, "--build-arg", f"BASE={self.base}", "--tag", tag)
        command = [*self.command, "build", *options, str(REPOSITORY)]
        built = subprocess.run(command, capture_output=True, text=True)
        assert built.returncode == 0, built.stdout + built.stderr

    def run_command(self, *arguments):
        """On the host's network, where the local servers listen on loopback."""
        return [*self.command, "run", "--rm", "--network", "host", *self.run_options, *map(str, arguments)]

    def size(self, image):
        command = [*self.command, "image", "inspect", "--format", "{{.Size}}", image]
        return int(subprocess.run(command, capture_output=True, check=True).stdout)


def _works(*command):
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


@cache
def find_engine():
    """None when there is neither. EVALKIT_TEST_BASE names another base image."""
    base = os.environ.get("EVALKIT_TEST_BASE")
    if _works("docker", "info"):
        return Engine(
            ("docker",), base or re.search("ARG BASE=(.+)", (REPOSITORY / "Dockerfile").read_text())[1]
        )
    if _works("podman", "image", "exists", base := base or STAND_IN_BASE):
        # runc and these limits also work inside another container, where podman's defaults do not.
        return Engine(
            ("podman", "--runtime", "runc"),
            base,
            ("--network", "host", "--pull=never"),
            ("--pull=never", "--ulimit", "nofile=4096:4096", "--ulimit", "nproc=4096:4096"),
        )
    return None
