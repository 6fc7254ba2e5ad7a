"""Rows over time: one row's results, the flakiest rows, and those that have never failed."""

from evalkit.dashboard.database import Database, Record
from evalkit.dashboard.history import IN_SCOPE, MAX_POINTS, Scope

RECENT_RUNS = 30
_LISTED = 50
_NEWEST_POINTS = f"""SELECT points.key FROM points JOIN runs ON runs.key = points.run
                     WHERE suite = :suite AND {IN_SCOPE} ORDER BY created DESC, runs.key DESC"""


def results(database: Database, suite: int, row: str, scope: Scope) -> Record | None:
    """The row with its results, oldest first."""
    found = database.one("SELECT key, id, asked FROM rows WHERE suite = ? AND id = ?", suite, row)
    if found is None:
        return None
    query = f"""SELECT runs.name AS run, created, branch, commit_sha, position,
                       status, passed, failed, errored, results.score
                FROM points JOIN runs ON runs.key = points.run
                JOIN results ON point = points.key AND row = :row
                WHERE suite = :suite AND {IN_SCOPE} ORDER BY created DESC, runs.key DESC LIMIT {MAX_POINTS}"""
    return {**found, "results": database.all(query, suite=suite, row=found["key"], **scope.values)[::-1]}


def notable_rows(database: Database, suite: int, scope: Scope) -> Record:
    """Among the rows that the suite's newest run has."""
    newest = database.all(f"{_NEWEST_POINTS} LIMIT {RECENT_RUNS}", suite=suite, **scope.values)
    recent = [point["key"] for point in reversed(newest)]
    if not recent:
        return {"recent_runs": 0, "flakiest": [], "never_failed": [], "never_failed_count": 0}
    spotless = "FROM results JOIN rows ON key = row WHERE point = ? AND rows.failed = 0 AND rows.passed > 0"
    query = f"SELECT id, asked, runs, rows.passed {spotless} ORDER BY rows.passed DESC, id LIMIT {_LISTED}"
    (count,) = database.all(f"SELECT count(*) AS never_failed_count {spotless}", recent[-1])
    flakiest = _flakiest(database, recent)
    never_failed = database.all(query, recent[-1])
    return {"recent_runs": len(recent), "flakiest": flakiest, "never_failed": never_failed, **count}


def _flakiest(database: Database, recent: list[int]) -> list[Record]:
    """A row that broke once and was mended is not flaky. One whose samples disagree within a run is, and
    so is one that keeps breaking again, which is all that a suite with one sample a row can show."""
    # `bit` marks a run's place in time, so a sum of bits is the set of runs in which a row always failed.
    window = f"WITH recent (point, bit) AS (VALUES {', '.join(f'(?, {1 << n})' for n in range(len(recent)))})"
    query = f"""{window} SELECT row, sum(passed > 0) AS mixed, sum(bit * (passed = 0)) AS broken
                FROM recent CROSS JOIN results USING (point) WHERE failed > 0 GROUP BY row
                HAVING row IN (SELECT row FROM results WHERE point = ?)"""
    candidates = database.all(query, *recent, recent[-1])
    for row in candidates:
        broken = row.pop("broken")
        row["relapses"] = max(0, (broken & ~(broken << 1)).bit_count() - 1)
    candidates.sort(key=lambda row: -row["mixed"] - row["relapses"])
    flakiest = [row for row in candidates[:_LISTED] if row["mixed"] or row["relapses"]]
    query = f"""{window} SELECT id, asked, results.passed, results.failed, errored
                FROM recent CROSS JOIN results USING (point) JOIN rows ON key = row
                WHERE row = ? ORDER BY bit"""
    for row in flakiest:
        seen = database.all(query, *recent, row.pop("row"))
        row["recent"] = [(run["passed"], run["failed"], run["errored"]) for run in seen]
        row |= {"id": seen[0]["id"], "asked": seen[0]["asked"]}
    return flakiest
