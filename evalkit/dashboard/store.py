"""The stored runs: local ones where they are, and received ones as folders beside the database."""

import os
import secrets
import shutil
import threading
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from evalkit.dashboard import indexing
from evalkit.dashboard.database import Database, Record
from evalkit.dashboard.durability import move_durably
from evalkit.dashboard.views import Views
from evalkit.errors import EvalkitError
from evalkit.limits import MIB
from evalkit.runs.archive import unpack
from evalkit.runs.run import BASELINE, PLAN, ROWS, SAMPLES, SUMMARY, Run

# Reports are drawn from these. A received report.html or comment.md is never kept, so never served.
_KEPT = (PLAN, ROWS, SAMPLES, BASELINE, SUMMARY)
MAX_RUN_BYTES = 1024 * MIB
_ABANDONED_SECONDS = 3600
_QUICKLY_READ_BYTES = MIB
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
        with (
            self._receiving,
            self.scratch() as scratch,
            naming({scratch / "run": "The zip", archive: "The zip"}),
        ):
            _check_size(archive)
            run = unpack(archive, scratch / "run")
            for path in run.folder.iterdir():
                if path.name not in _KEPT:
                    path.unlink()
            return indexing.name_of(run.plan), self._add(run, source)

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
        name, is_local = indexing.name_of(run.plan), source == "local"
        indexing.check(run)
        modified = (run.folder / SUMMARY).stat().st_mtime_ns
        place = run.folder if is_local else Path(self._received.name, secrets.token_hex(12))
        with self.database.transaction(durable=not is_local) as connection:
            stored = self.database.one(_BY_NAME, name)
            if not _gives_way(stored, is_local):
                return False
            connection.execute("DELETE FROM runs WHERE name = ?", (name,))
            key = indexing.insert(connection, run, source, str(place), modified)
            self.views.forget(key)  # a database restored from a backup gives out keys again
            if not is_local:
                move_durably(run.folder, self.database.folder / place)
                run.folder = self.database.folder / place
        if stored:
            self._discard(stored)
        # While it is in memory: a large run takes longer to read again than a page should.
        if (run.folder / SAMPLES).stat().st_size > _QUICKLY_READ_BYTES:
            self.views.of_run(key, run)
        return True

    def _discard(self, stored: Record) -> None:
        self.views.forget(stored["key"])
        if stored["source"] != "local":
            shutil.rmtree(self.database.folder / stored["folder"], ignore_errors=True)


@contextmanager
def naming(places: dict[Path, str]) -> Iterator[None]:
    """Errors go to people elsewhere, to whom the server's paths mean nothing."""
    try:
        yield
    except EvalkitError as error:
        told = str(error)
        for place in sorted(places, reverse=True):  # of two that start alike, the longer first
            told = told.replace(f"{place}{os.sep}", f"{places[place]}: ").replace(str(place), places[place])
        raise EvalkitError(told) from None


def _check_size(archive: Path) -> None:
    """Lower than the command line's limit: a small zip must not cost a shared server its memory."""
    with suppress(zipfile.BadZipFile, ValueError, RuntimeError), zipfile.ZipFile(archive) as members:
        if sum(member.file_size for member in members.infolist()) > MAX_RUN_BYTES:
            raise EvalkitError(
                f"The run unzips to more than {MAX_RUN_BYTES // MIB:,} MiB. "
                "Send only its scores, with EVALKIT_REPORT_SAMPLES=false."
            )


def _gives_way(stored: Record | None, is_local: bool) -> bool:
    """A received run that reached a verdict is never overwritten. A local one may be deleted any day, so
    an upload of it cannot be acknowledged on its strength."""
    if stored is None:
        return True
    return not is_local and (stored["source"] == "local" or not stored["final"])
