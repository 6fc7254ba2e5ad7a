import fcntl
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.github.engine import find_engine
from tests.support.github.runner import Runner
from tests.support.github.server import GitHubServer


@pytest.fixture
def hub():
    with GitHubServer() as server:
        yield server


@pytest.fixture
def tool():
    """Finds a program by name, or checks a path, that install_tools.sh provides."""

    def find(wanted):
        if isinstance(wanted, Path):
            found = wanted.exists()
        else:
            found = shutil.which(wanted, path=Path(sys.executable).parent) or shutil.which(wanted)
        give_up = pytest.fail if os.environ.get("EVALKIT_TEST_REQUIRE_ALL") else pytest.skip
        return found or give_up(f"{wanted} is missing; run tests/support/github/install_tools.sh")

    return find


@pytest.fixture(scope="session")
def engine():
    return find_engine() or pytest.skip(
        "no Docker engine, and no podman with tests/support/github/stand_in_base.sh"
    )


@pytest.fixture(scope="session")
def image(engine, tmp_path_factory):
    """Built once, however many workers pytest-xdist starts."""
    tag, folder = "localhost/evalkit-under-test", tmp_path_factory.getbasetemp()
    with ((folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "image").open("a") as built:
        fcntl.flock(built, fcntl.LOCK_EX)
        if not built.seek(0, os.SEEK_END):
            engine.build(tag)
            built.write(tag)
    return tag


@pytest.fixture
def quick_action(hub, tmp_path):
    """The action as a process, for the variants of a scenario that the image passes too."""
    return Runner(hub, tmp_path)


@pytest.fixture(params=["process", pytest.param("image", marks=pytest.mark.container)])
def action(request, hub, tmp_path):
    if request.param == "process":
        return Runner(hub, tmp_path)
    return Runner(hub, tmp_path, request.getfixturevalue("engine"), request.getfixturevalue("image"))
