"""The dashboard's SQLite file, in its data folder."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError

Record = dict[str, Any]
# Each script takes the file from one version, kept in `user_version`, to the next.
_STEPS = [Path(__file__).with_name("schema.sql")]
_LOCK_SECONDS = 60


class Database:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._path = self.folder / "dashboard.db"
        self._thread = threading.local()
        try:
            if not self.folder.exists():
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                (self.folder / ".gitignore").write_text("*\n")
            self._upgrade()
        except (OSError, sqlite3.Error) as error:
            raise EvalkitError(
                f"{self._path} cannot be opened ({error}). Restore it, or name another folder with --data."
            ) from None

    def all(self, query: str, *values: Any, **named: Any) -> list[Record]:
        cursor = self._connection().execute(query, named or values)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def one(self, query: str, *values: Any) -> Record | None:
        return next(iter(self.all(query, *values)), None)

    @contextmanager
    def transaction(self, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing, and one at a time. A durable one outlives a power cut as soon as it ends."""
        with self._connection() as connection:
            connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._thread, "connection"):
            self._thread.connection = sqlite3.connect(self._path, timeout=_LOCK_SECONDS, isolation_level=None)
            self._thread.connection.execute("PRAGMA foreign_keys = ON")
        connection: sqlite3.Connection = self._thread.connection
        return connection

    def _upgrade(self) -> None:
        connection = self._connection()
        version = _version(connection)
        if version > len(_STEPS):
            raise EvalkitError(
                f"{self._path} has version {version}, and this evalkit reads up to {len(_STEPS)}. "
                "Upgrade evalkit."
            )
        connection.execute("PRAGMA journal_mode = WAL")
        for number, step in enumerate(_STEPS[version:], version + 1):
            script = step.read_text(encoding="utf-8")
            try:
                connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}; COMMIT")
            except sqlite3.OperationalError:
                connection.rollback()
                if _version(connection) < number:  # else another process got there first
                    raise


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
