"""Keys, and the browser sessions that they open. Only digests are stored."""

import secrets
import sqlite3
import time
from hashlib import sha256
from typing import NamedTuple

from evalkit.dashboard.database import Database, Record
from evalkit.errors import EvalkitError, suggest

# What each role may do.
ROLES = {"upload": {"upload"}, "read": {"read"}, "run": {"read", "run"}}
SESSION_SECONDS = 14 * 86_400


class Key(NamedTuple):
    name: str
    role: str

    def may(self, action: str) -> bool:
        return action in ROLES[self.role]


class Keys:
    def __init__(self, database: Database) -> None:
        self._database = database

    def create(self, name: str, role: str) -> str:
        if not (0 < len(name.strip()) <= 80 and name.isprintable()):
            raise EvalkitError("A key's name is 1 to 80 printable characters, such as ci or a person's name.")
        secret = f"ek_{role}_{secrets.token_hex(32)}"
        try:
            with self._database.transaction() as connection:
                values = _digest(secret), name, role, time.time()
                connection.execute("INSERT INTO keys VALUES (?, ?, ?, ?, NULL)", values)
        except sqlite3.IntegrityError:
            raise EvalkitError(f"There is a key named '{name}'. Revoke it, or choose another name.") from None
        return secret

    def revoke(self, name: str) -> None:
        live = [key["name"] for key in self.listing() if not key["revoked"]]
        if name not in live:
            raise EvalkitError(f"No key in use is named '{name}'.{suggest(name, live)}")
        with self._database.transaction() as connection:
            query = "UPDATE keys SET revoked = ? WHERE name = ? AND revoked IS NULL"
            connection.execute(query, (time.time(), name))

    def listing(self) -> list[Record]:
        return self._database.all("SELECT name, role, created, revoked FROM keys ORDER BY created")

    def can_sign_in(self) -> bool:
        return any(key["role"] != "upload" and not key["revoked"] for key in self.listing())

    def must_sign_in(self) -> bool:
        """Revoked keys count: revoking the last one must not open the server to all."""
        return any(key["role"] != "upload" for key in self.listing())

    def find(self, secret: str) -> Key | None:
        query = "SELECT name, role FROM keys WHERE digest = ? AND revoked IS NULL"
        found = self._database.one(query, _digest(secret))
        return Key(**found) if found else None

    def open_session(self, secret: str) -> str:
        token, now = secrets.token_hex(32), time.time()
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM sessions WHERE expires < ?", (now,))
            values = _digest(token), _digest(secret), now + SESSION_SECONDS
            connection.execute("INSERT INTO sessions VALUES (?, ?, ?)", values)
        return token

    def of_session(self, token: str) -> Key | None:
        query = """SELECT name, role FROM sessions JOIN keys ON keys.digest = sessions.key
                   WHERE sessions.digest = ? AND expires > ? AND revoked IS NULL"""
        found = self._database.one(query, _digest(token), time.time())
        return Key(**found) if found else None

    def close_session(self, token: str) -> None:
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM sessions WHERE digest = ?", (_digest(token),))


def _digest(secret: str) -> str:
    # A fast hash is enough: these are 256 random bits, not passwords.
    return sha256(secret.encode()).hexdigest()
