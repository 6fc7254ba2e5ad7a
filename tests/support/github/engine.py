"""Builds and runs the image: with docker where an engine answers, else with podman."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache

from tests.support.project import REPOSITORY

STAND_IN_BASE = "localhost/python-base"


@dataclass(frozen=True)
class Engine:
    command: tuple
    build_options: tuple = ()
    run_options: tuple = ()

    def build(self, tag, *options):
        command = [*self.command, "build", *self.build_options, *options, "--tag", tag, str(REPOSITORY)]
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
        return Engine(("docker",), ("--build-arg", f"BASE={base}") if base else ())
    if _works("podman", "image", "exists", base := base or STAND_IN_BASE):
        # runc and these limits also work inside another container, where podman's defaults do not.
        return Engine(
            ("podman", "--runtime", "runc"),
            ("--network", "host", "--pull=never", "--build-arg", f"BASE={base}"),
            ("--pull=never", "--ulimit", "nofile=4096:4096", "--ulimit", "nproc=4096:4096"),
        )
    return None
