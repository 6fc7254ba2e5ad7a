"""What the database keeps of a run. A run may come from anyone with an upload key, so it is checked first."""

import re
import sqlite3
from datetime import datetime

from evalkit.dashboard.estimates import estimates
from evalkit.errors import EvalkitError
from evalkit.gate.evidence import SuiteEvidence
from evalkit.reports import wording
from evalkit.reports.html.data import asked
from evalkit.runs.records import Plan, SuitePlan
from evalkit.runs.run import PLAN, SUMMARY, Run
from evalkit.runs.summary import SuiteSummary
from evalkit.text import preview

_RUN_ID = re.compile(r"\w[\w.+-]{0,199}", re.ASCII)
_LABEL_LENGTH = 255


def name_of(plan: Plan) -> str:
    """What tells one run from another, here and in the pages' addresses."""
    if not _RUN_ID.fullmatch(plan.info.id):
        raise EvalkitError(f"{PLAN}: '{preview(plan.info.id, 40)}' is not the id of a run.")
    return plan.info.id + (f"~{plan.shard.index}of{plan.shard.count}" if plan.shard else "")


def check(run: Run) -> None:
    """Reads every file against its schema, and the files against each other."""
    if run.plan.state == "running":
        raise EvalkitError(f"{PLAN}: the run has not finished.")
    _created(run.plan)
    summary = run.summary
    if summary.run.id != run.plan.info.id or [suite.key for suite in summary.suites] != list(run.suites):
        raise EvalkitError(f"{SUMMARY} is not of the same run as {PLAN}.")
    for suite, evidence in zip(summary.suites, run.suites.values(), strict=True):
        ids = {row.id for row in suite.rows}
        if len(ids) < len(suite.rows) or not ids <= evidence.rows.keys():
            raise EvalkitError(f"{SUMMARY} has rows that the run has not.")
        shares = [suite.score, suite.pass_rate, *(row.score for row in suite.rows)]
        is_counted = all(
            min(row.passed, row.failed, row.errored) >= 0
            and row.passed + row.failed + row.errored <= len(evidence.rows[row.id].current)
            for row in suite.rows
        )
        if not is_counted or not all(-1e-9 <= (share or 0) <= 1 + 1e-9 for share in shares):
            raise EvalkitError(f"{SUMMARY} has figures that its samples cannot give.")


def insert(connection: sqlite3.Connection, run: Run, source: str, folder: str, modified: int) -> int:
    """Gives the run's key."""
    plan, summary = run.plan, run.summary
    rated = [(suite.pass_rate, len(suite.rows)) for suite in summary.suites if suite.pass_rate is not None]
    rows = sum(count for _, count in rated)
    reasons = [_why_partial(plan, suite) for suite in plan.suites]
    values = (
        name_of(plan),
        _created(plan),
        _label(plan.info.branch),
        _label(plan.info.commit),
        plan.info.dirty,
        summary.verdict,
        wording.headline(summary),
        sum(rate * count for rate, count in rated) / rows if rows else None,
        next(filter(None, reasons), None),
        plan.state == "complete" and summary.verdict != "error",
        source,
        folder,
        modified,
    )
    key = _insert(connection, "runs", *values)
    for position, (suite, evidence) in enumerate(zip(summary.suites, run.suites.values(), strict=True)):
        if reasons[position] is None and suite.scored:
            suite_key = _suite_key(connection, _label(plan.info.repository), suite)
            figures = [figure for estimate in estimates(suite, evidence) for figure in estimate]
            point = _insert(connection, "points", key, suite_key, position, suite.verdict, *figures)
            _insert_results(connection, point, suite_key, suite, evidence)
    return key


def _why_partial(plan: Plan, suite: SuitePlan) -> str | None:
    """A part of a suite would show in the charts as a jump that never happened."""
    reasons = {
        "dry run": plan.dry_run,
        "stopped": plan.state != "complete",
        "shard": plan.shard,
        "filtered": suite.filtered,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _created(plan: Plan) -> float:
    try:
        return datetime.fromisoformat(plan.info.created).timestamp()
    except (ValueError, OverflowError):
        raise EvalkitError(f"{PLAN}: '{preview(plan.info.created, 40)}' is not a time.") from None


def _label(text: str | None) -> str | None:
    return preview(text, _LABEL_LENGTH) if text else None


def _insert(connection: sqlite3.Connection, table: str, *values: object) -> int:
    query = f"INSERT INTO {table} VALUES (NULL{', ?' * len(values)})"
    return connection.execute(query, values).lastrowid or 0


def _suite_key(connection: sqlite3.Connection, repository: str | None, suite: SuiteSummary) -> int:
    query = "SELECT key FROM suites WHERE repository IS ? AND name = ? AND variant IS ?"
    if found := connection.execute(query, (repository, *suite.key)).fetchone():
        return int(found[0])
    return _insert(connection, "suites", repository, *suite.key, wording.suite_label(suite))


def _insert_results(
    connection: sqlite3.Connection, point: int, suite_key: int, suite: SuiteSummary, evidence: SuiteEvidence
) -> None:
    connection.executemany(
        """INSERT INTO rows (suite, id, asked) VALUES (?, ?, ?)
           ON CONFLICT (suite, id) DO UPDATE SET asked = excluded.asked WHERE excluded.asked != ''""",
        ((suite_key, row.id, asked(evidence.rows[row.id], 200)) for row in suite.rows),
    )
    connection.executemany(
        "INSERT INTO results SELECT ?, key, ?, ?, ?, ?, ? FROM rows WHERE suite = ? AND id = ?",
        (
            (point, row.status, row.passed, row.failed, row.errored, row.score, suite_key, row.id)
            for row in suite.rows
        ),
    )
