"""Runs and suites over time."""

import time
from dataclasses import dataclass
from typing import Any

from evalkit.dashboard.database import Database, Record

ALL_BRANCHES = "*"  # git allows no branch of this name
PAGE_SIZE = 50
MAX_POINTS = 2000
_MAX_BRANCHES = 500
_FIGURES = ("pass_rate", "score", "usd", "seconds")
IN_SCOPE = f"(:branch = '{ALL_BRANCHES}' OR runs.branch = :branch) AND runs.created >= :since"


@dataclass(frozen=True)
class Scope:
    """The runs that a page is about."""

    branch: str
    days: int | None = None

    @property
    def values(self) -> dict[str, Any]:
        return {"branch": self.branch, "since": time.time() - self.days * 86_400 if self.days else -1e18}


def branches(database: Database) -> list[str]:
    """The trunk first, then by their last run."""
    query = """SELECT branch FROM runs WHERE branch IS NOT NULL GROUP BY branch
               ORDER BY branch IN ('main', 'master') DESC, max(created) DESC LIMIT ?"""
    return [found["branch"] for found in database.all(query, _MAX_BRANCHES)]


def trunk(database: Database) -> str:
    """The branch that charts show unless another is asked for: pull requests would blur the trend."""
    query = """SELECT branch FROM runs JOIN points ON points.run = runs.key GROUP BY branch
               ORDER BY coalesce(branch IN ('main', 'master'), 0) DESC, count(*) DESC LIMIT 1"""
    return (database.one(query) or {}).get("branch") or ALL_BRANCHES


def runs(database: Database, scope: Scope, search: str, verdict: str, page: int) -> Record:
    """A page of runs, newest first. `search` is the start of a commit or of a run's id."""
    matching = f"""FROM runs WHERE {IN_SCOPE} AND :verdict IN ('', verdict)
                   AND (instr(lower(commit_sha), lower(:search)) = 1 OR instr(name, :search) = 1)"""
    values = {**scope.values, "search": search, "verdict": verdict, "skipped": page * PAGE_SIZE}
    query = f"""SELECT name, created, branch, commit_sha, dirty, verdict, headline, pass_rate, partial, source
                {matching} ORDER BY created DESC, key DESC LIMIT {PAGE_SIZE} OFFSET :skipped"""
    (counted,) = database.all(f"SELECT count(*) AS total {matching}", **values)
    return {"runs": database.all(query, **values), "page_size": PAGE_SIZE, **counted}


def suites(database: Database) -> list[Record]:
    query = """SELECT key, label, repository FROM suites
               WHERE EXISTS (SELECT 1 FROM points WHERE suite = suites.key) ORDER BY repository, label"""
    return database.all(query)


def points(database: Database, suite: int, scope: Scope) -> list[Record]:
    """Oldest first."""
    figures = ", ".join(f"points.{name}, {name}_low, {name}_high" for name in _FIGURES)
    query = f"""SELECT runs.name AS run, created, branch, commit_sha, points.verdict, {figures}
                FROM points JOIN runs ON runs.key = points.run WHERE suite = :suite AND {IN_SCOPE}
                ORDER BY created DESC, runs.key DESC LIMIT {MAX_POINTS}"""
    return database.all(query, suite=suite, **scope.values)[::-1]


def previous_run(database: Database, key: int) -> str | None:
    """The last whole run before this one, on the same branch, that shares a suite with it."""
    query = """SELECT earlier.name FROM runs AS this JOIN runs AS earlier
               ON earlier.branch IS this.branch AND (earlier.created, earlier.key) < (this.created, this.key)
               WHERE this.key = ? AND EXISTS (
                   SELECT 1 FROM points AS old JOIN points AS new USING (suite)
                   WHERE old.run = earlier.key AND new.run = this.key)
               ORDER BY earlier.created DESC, earlier.key DESC LIMIT 1"""
    return (database.one(query, key) or {}).get("name")
