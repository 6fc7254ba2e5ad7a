"""The verdict, from the plan and the samples alone."""

from collections.abc import Iterable
from statistics import fmean

from evalkit.gate.evidence import Outcome, RowEvidence, SuiteEvidence
from evalkit.gate.schedule import looks_broken, planned_samples
from evalkit.runs.records import FORMAT, Plan
from evalkit.runs.summary import (
    Calls,
    Comparison,
    RowStatus,
    RowSummary,
    Rule,
    SuiteSummary,
    Summary,
    Tally,
    worst,
)
from evalkit.text import counted


def summarize(plan: Plan, suites: Iterable[SuiteEvidence]) -> Summary:
    summaries = [_suite(plan, suite) for suite in suites]
    return Summary(
        format=FORMAT,
        verdict=worst(suite.verdict for suite in summaries),
        run=plan.info,
        baseline=plan.baseline,
        dry_run=plan.dry_run,
        stopped=plan.stopped,
        warnings=list(plan.notes),
        suites=summaries,
    )


def _tally(outcomes: list[Outcome]) -> Tally:
    statuses = [outcome.status for outcome in outcomes]
    return Tally(statuses.count("passed"), len(statuses) - statuses.count("errored"))


def _row(row: RowEvidence) -> RowSummary:
    planned = [outcome for outcome in row.current if outcome.purpose == "planned"]
    tally = _tally(planned)
    scores = [outcome.score for outcome in planned if outcome.score is not None]
    status: RowStatus = "flaky"
    if looks_broken(row):
        status = "regressed"
    elif not tally.of:
        status = "errored" if planned else "not_run"
    elif tally.passed in (0, tally.of):
        status = "passing" if tally.passed else "failing"
    return RowSummary(
        row.record.id,
        tally.passed,
        tally.of - tally.passed,
        len(planned) - tally.of,
        fmean(scores) if scores else None,
        status,
        status in ("regressed", "errored"),
        Comparison(_tally(row.baseline), _tally(row.current)) if row.baseline else None,
    )


def _suite(run: Plan, suite: SuiteEvidence) -> SuiteSummary:
    plan, policy = suite.plan, suite.plan.policy
    summary = SuiteSummary(
        name=plan.name,
        variant=plan.variant,
        verdict="skipped",
        calls=Calls(suite.spend.agent_calls, suite.spend.judge_calls),
        notes=list(plan.notes),
    )
    if plan.error:
        summary.verdict, summary.rules = "error", [Rule("complete", "error", plan.error)]
    if plan.skipped:
        summary.warnings.append(plan.skipped)
    if plan.error or plan.skipped or run.dry_run:
        return summary
    rows = summary.rows = [_row(row) for row in suite.rows.values()]
    scored = [row for row in rows if row.score is not None]
    summary.planned = sum(planned_samples(plan, row) for row in suite.rows.values())
    summary.scored = sum(row.passed + row.failed for row in rows)
    if scored:
        summary.score = fmean(row.score or 0 for row in scored)
        summary.pass_rate = fmean(row.passed / (row.passed + row.failed) for row in scored)
    summary.compared = sum(row.comparison is not None for row in rows)
    summary.regressions = [row.id for row in rows if row.status == "regressed"]
    summary.regraded, summary.removed = len(plan.regraded), list(plan.removed)
    if plan.baseline_policy:
        summary.added = [row.id for row in rows if row.comparison is None]
    rules = summary.rules
    coverage = f"{summary.scored} of {summary.planned} scored."
    if run.state != "complete":
        rules.append(Rule("complete", "error", f"The run did not finish: {coverage}"))
    if len(scored) < len(rows) or summary.planned - summary.scored > policy.max_error_rate * summary.planned:
        rules.append(Rule("max_error_rate", "error", f"Too many errors: {coverage}"))
    outcomes = [outcome for row in suite.rows.values() for outcome in row.current]
    if outcomes and all(outcome.crashed for outcome in outcomes):
        rules.append(Rule("agent_runs", "error", "The agent crashed on every sample."))
    if policy.require_baseline and not plan.baseline_policy:
        rules.append(Rule("require_baseline", "error", "There is no baseline."))
    floors = [("min_score", policy.min_score, summary.score)]
    floors.append(("min_pass_rate", policy.min_pass_rate, summary.pass_rate))
    for name, floor, value in floors:
        if floor is not None and value is not None:
            low = value < floor - 1e-9
            rules.append(Rule(name, "fail" if low else "pass", f"{value:.2f}, with a floor of {floor}."))
    if summary.compared:
        count = len(summary.regressions)
        message = f"{counted(count, 'row')} got worse."
        rules.append(Rule("max_regressions", "fail" if count > policy.max_regressions else "pass", message))
    elif policy.min_score is None and policy.min_pass_rate is None:
        failed = sum(row.failed for row in rows)
        for row in rows:
            row.blocks |= row.failed > 0
        rules.append(Rule("all_pass", "fail" if failed else "pass", f"{counted(failed, 'sample')} failed."))
    summary.verdict = worst(rule.verdict for rule in rules)
    return summary
