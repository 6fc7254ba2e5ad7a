"""The stored runs: local ones where they are, and received ones as folders beside the database."""

import os
import secrets
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from evalkit.dashboard import indexing
from evalkit.dashboard.database import Database, Record
from evalkit.dashboard.views import Views, write_view
from evalkit.errors import EvalkitError
from evalkit.runs.archive import unpack
from evalkit.runs.run import BASELINE, PLAN, ROWS, SAMPLES, SUMMARY, Run

# Reports are drawn from these. A received report.html or comment.md is never kept, so never served.
_KEPT = (PLAN, ROWS, SAMPLES, BASELINE, SUMMARY)
_ABANDONED_SECONDS = 3600
_BY_NAME = "SELECT key, folder, source, final FROM runs WHERE name = ?"


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._incoming = database.folder / "incoming"
        self._received = database.folder / "runs"
        for folder in self._incoming, self._received:
            folder.mkdir(exist_ok=True)
        for left in self._incoming.iterdir():
            if left.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                shutil.rmtree(left, ignore_errors=True)
        self.views = Views(database.folder / "cache", self._incoming)
        self._receiving = threading.Lock()  # one run in memory at a time

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """On the same disk as the runs, so that moving one into place is atomic."""
        with TemporaryDirectory(dir=self._incoming) as folder:
            yield Path(folder)

    def find(self, name: str) -> tuple[int, Path] | None:
        """A run's key and folder."""
        found = self.database.one(_BY_NAME, name)
        return (found["key"], self.database.folder / found["folder"]) if found else None

    def receive(self, archive: Path, source: str) -> tuple[str, bool]:
        """The run's name, and whether it was new. Once this returns, no crash can lose the run."""
        with self._receiving, self.scratch() as scratch:
            try:
                run = unpack(archive, scratch / "run")
                for path in run.folder.iterdir():
                    if path.name not in _KEPT:
                        path.unlink()
                return indexing.name_of(run.plan), self._add(run, source)
            except EvalkitError as error:
                told = str(error).replace(f"{scratch / 'run'}{os.sep}", "")
                for place in scratch / "run", archive:
                    told = told.replace(str(place), "The zip")
                raise EvalkitError(told) from None

    def add_local(self, folder: Path) -> None:
        self._add(Run.open(folder), "local")

    def remove(self, name: str) -> None:
        stored = self.database.one(_BY_NAME, name)
        if stored is None:
            raise EvalkitError(f"No stored run has the id '{name}'.")
        with self.database.transaction() as connection:
            connection.execute("DELETE FROM runs WHERE key = ?", (stored["key"],))
        self._discard(stored)

    def _add(self, run: Run, source: str) -> bool:
        name = indexing.name_of(run.plan)
        modified = (run.folder / SUMMARY).stat().st_mtime_ns if (run.folder / SUMMARY).exists() else 0
        indexing.check(run)
        if not _gives_way(self.database.one(_BY_NAME, name), source):
            return False
        with self.scratch() as scratch:
            write_view(run, scratch / "view")
            with self.database.transaction() as connection:
                stored = self.database.one(_BY_NAME, name)  # another process may have been quicker
                if not _gives_way(stored, source):
                    return False
                connection.execute("DELETE FROM runs WHERE name = ?", (name,))
                folder = run.folder if source == "local" else Path(self._received.name, secrets.token_hex(12))
                try:
                    key = indexing.insert(connection, run, source, str(folder), modified)
                except OverflowError:
                    raise EvalkitError(f"{SAMPLES} has a cost or time that is out of range.") from None
                if source != "local":
                    self._move_durably(run.folder, self.database.folder / folder)
            _flush(scratch / "view")
            (scratch / "view").replace(self.views.path(key))
        if stored:
            self._discard(stored)
        return True

    def _move_durably(self, folder: Path, to: Path) -> None:
        for path in *folder.iterdir(), folder:
            _flush(path)
        folder.rename(to)
        _flush(self._received)

    def _discard(self, stored: Record) -> None:
        self.views.forget(stored["key"])
        if stored["source"] != "local":
            shutil.rmtree(self.database.folder / stored["folder"], ignore_errors=True)


def _gives_way(stored: Record | None, source: str) -> bool:
    """A received run that reached a verdict is never overwritten. A local one may be deleted any day, so
    an upload of it cannot be acknowledged on its strength."""
    if stored is None:
        return True
    return source != "local" and (stored["source"] == "local" or not stored["final"])


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
