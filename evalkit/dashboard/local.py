"""Keeps the store in step with the runs in a project's `.evalkit/runs`."""

import threading
from collections.abc import Callable
from pathlib import Path

from evalkit.dashboard.store import Store
from evalkit.errors import EvalkitError
from evalkit.runs.locate import local_runs
from evalkit.runs.run import SUMMARY


class LocalRuns:
    def __init__(self, store: Store, root: Path, warn: Callable[[str], None]) -> None:
        self._store = store
        self._root = root.resolve()
        self._warn = warn
        self._lock = threading.Lock()
        self._seen: dict[str, int] | None = None

    def sync(self) -> None:
        with self._lock:
            found = {str(folder): _modified(folder) for folder in local_runs(self._root)}
            if found == self._seen:
                return
            query = "SELECT name, folder, modified FROM runs WHERE source = 'local'"
            done = dict(self._seen or {})
            for stored in self._store.database.all(query):
                if _modified(Path(stored["folder"])) == stored["modified"]:
                    done[stored["folder"]] = stored["modified"]
                else:
                    self._store.remove(stored["name"])
            for folder, modified in found.items():
                if modified and done.get(folder) != modified:
                    self._add(Path(folder))
            self._seen = found

    def _add(self, folder: Path) -> None:
        try:
            self._store.add_local(folder)
        except EvalkitError as error:
            self._warn(f"Skipped {folder.name}: {error}")


def _modified(folder: Path) -> int:
    """0 for a run that is still going, or gone."""
    try:
        return (folder / SUMMARY).stat().st_mtime_ns
    except OSError:
        return 0
