import os
import re
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.project import Project

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=100)
settings.load_profile("seeded")

_OUTSIDE_SETTINGS = re.compile(
    r"^(GITHUB_|ACTIONS_|INPUT_|EVALKIT_(?!TEST_)|CI$)|_API_(KEY|BASE)$|_BASE_URL$"
)


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    """No test may reach a real provider or GitHub because of what the developer's shell holds."""
    for name in list(filter(_OUTSIDE_SETTINGS.search, os.environ)):
        monkeypatch.delenv(name)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def shared_data():
    """Public data that is not ours to ship."""
    folder = Path(os.environ.get("EVALKIT_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")
    if not folder.is_dir():
        pytest.skip(f"no public data in {folder}; set EVALKIT_TEST_DATA")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Where everything was installed on purpose, a skip would hide that a part went untested."""
    report = yield
    required = any(item.get_closest_marker(name) for name in ("container", "browser", "frameworks"))
    skipped = (
        report.skipped and not hasattr(report, "wasxfail") and "no public data" not in str(report.longrepr)
    )
    if required and skipped and os.environ.get("EVALKIT_TEST_REQUIRE_ALL"):
        report.outcome, report.longrepr = "failed", f"It may not be skipped here: {report.longrepr[-1]}"
    return report
