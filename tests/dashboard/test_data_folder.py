"""The data folder outlives releases, backups and damage."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from evalkit.dashboard.database import Database
from tests.support.dashboard import new_key, serving, simulated, zipped

FROZEN = sorted(Path(__file__).with_name("frozen").iterdir(), key=lambda folder: int(folder.name))
READ_KEY, UPLOAD_KEY, REVOKED_KEY = (f"ek_{role}_frozen" for role in ("read", "upload", "run"))


@pytest.fixture
def data(project):
    return project.root / ".evalkit" / "dashboard"


def thaw(frozen, data):
    shutil.copytree(frozen / "runs", data / "runs")
    with closing(sqlite3.connect(data / "dashboard.db")) as connection:
        connection.executescript((frozen / "dashboard.sql").read_text())


@pytest.mark.parametrize("frozen", FROZEN, ids=lambda folder: folder.name)
def test_every_earlier_version_still_serves_and_takes_uploads(project, data, frozen, tmp_path):
    thaw(frozen, data)
    with serving(project) as server:
        assert server.run_names(READ_KEY) == ["newer", "older"]
        assert server.get("/api/runs", REVOKED_KEY).status_code == 401
        assert server.http.get("/api/session", headers={"Cookie": "evalkit_session=frozen"}).is_success
        assert [point["pass_rate"] for point in server.json("/api/suites/1", READ_KEY)["points"]] == [1, 0.5]
        row = server.json("/api/runs/newer/report", READ_KEY, baseline="older", suite=0, row="delivery-1")
        assert (row["baseline"][0]["status"], row["samples"][0]["status"]) == ("passed", "failed")
        assert server.upload(zipped(simulated(tmp_path / "today", rows=2)), UPLOAD_KEY).status_code == 201
        (steady,) = server.json("/api/suites/1", READ_KEY)["never_failed"]
        assert (steady["id"], steady["runs"]) == ("refund-0", 3)


def test_the_tables_change_only_with_the_version(tmp_path):
    """If this fails, put the change in a step of its own in database.py, and freeze a folder for it."""
    tables = "SELECT name, sql FROM sqlite_master ORDER BY name"
    fresh = Database(tmp_path / "fresh")
    assert fresh.one("PRAGMA user_version") == {"user_version": int(FROZEN[-1].name)}
    for frozen in FROZEN:
        thaw(frozen, tmp_path / frozen.name)
        assert Database(tmp_path / frozen.name).all(tables) == fresh.all(tables)


def test_a_newer_database_is_refused_and_left_alone(project, data):
    thaw(FROZEN[-1], data)
    with closing(sqlite3.connect(path := data / "dashboard.db")) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    finished = project.evalkit("dashboard", "--port", 0, timeout=30)
    assert finished.code == 2
    assert "has version 999" in finished.stderr
    assert "Upgrade evalkit" in finished.stderr
    assert path.read_bytes() == before


def test_a_damaged_database_is_left_alone_and_its_runs_can_be_added_to_a_new_one(project, data):
    thaw(FROZEN[-1], data)
    (data / "dashboard.db").write_bytes(b"not a database" * 100)
    assert "cannot be opened" in project.evalkit("dashboard", "--port", 0, timeout=30).stderr
    assert (data / "dashboard.db").read_bytes() == b"not a database" * 100
    added = project.evalkit("dashboard", "add", *(data / "runs").iterdir(), "--data", "mended")
    assert sorted(added.stdout.splitlines()) == ["Stored newer.", "Stored older."]


def test_a_restored_database_never_shows_another_runs_cached_report(project, data, tmp_path):
    key = new_key(project, "upload")
    backup = tmp_path / "backup.db"
    with closing(sqlite3.connect(data / "dashboard.db")) as connection:
        connection.execute("VACUUM INTO ?", (str(backup),))
    for name in "lost", "later":
        with serving(project) as server:
            server.upload(zipped(simulated(tmp_path / name)), key).raise_for_status()
            assert f'"id":"{name}"' in server.get(f"/api/runs/{name}/report").text
        for path in data.glob("dashboard.db*"):
            path.unlink()
        shutil.copy(backup, data / "dashboard.db")
