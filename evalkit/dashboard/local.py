"""Keeps the store in step with the runs in a project's `.evalkit/runs`."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from evalkit.dashboard.store import Store
from evalkit.errors import EvalkitError
from evalkit.runs.locate import RUNS
from evalkit.runs.run import SUMMARY

_QUICK_RUNS = 50


class LocalRuns:
    def __init__(self, store: Store, root: Path, say: Callable[[str], None]) -> None:
        self._store = store
        self._folder = root.resolve() / RUNS
        self._say = say
        self._lock = threading.Lock()
        self._seen: dict[str, int] | None = None

    def sync(self) -> None:
        with self._lock:
            found = self._look()
            if found == self._seen:
                return
            query = "SELECT name, folder, modified FROM runs WHERE source = 'local'"
            done = dict(self._seen or {})
            for stored in self._store.database.all(query):
                if _modified(stored["folder"]) == stored["modified"]:
                    done[stored["folder"]] = stored["modified"]
                else:
                    self._store.remove(stored["name"])
            fresh = sorted(folder for folder, time in found.items() if time and done.get(folder) != time)
            if len(fresh) > _QUICK_RUNS:
                self._say(f"Reading {len(fresh):,} local runs, this once…")
            for folder in fresh:
                self._add(Path(folder))
            self._seen = found

    def _look(self) -> dict[str, int]:
        """Every page asks this, and pathlib would take five times as long."""
        try:
            with os.scandir(self._folder) as entries:
                return {entry.path: _modified(entry.path) for entry in entries}
        except OSError:
            return {}

    def _add(self, folder: Path) -> None:
        try:
            self._store.add_local(folder)
        except EvalkitError as error:
            self._say(f"Skipped {folder.name}: {error}")


def _modified(folder: str) -> int:
    """0 for a run that is still going, or gone."""
    try:
        return os.stat(f"{folder}/{SUMMARY}").st_mtime_ns  # noqa: PTH116
    except OSError:
        return 0
