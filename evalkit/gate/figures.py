"""The numbers of a suite's summary: each row, the means with their margins, and the change."""

from math import fsum, sqrt

from evalkit.gate import drop
from evalkit.gate.analysis import Analysis
from evalkit.gate.drop import Z_95, Measure
from evalkit.gate.groups import Group, count
from evalkit.gate.looks import AUTO_SAMPLES
from evalkit.gate.permutation import ROUNDING, Difference, squares
from evalkit.gate.rows import looks_better
from evalkit.gate.rules.evidence import is_unscored, planned_and_scored
from evalkit.runs.summary import Change, RowStatus, RowSummary, SuiteSummary


def add_rows(analysis: Analysis, summary: SuiteSummary) -> None:
    by_id = {}
    for group in analysis.groups:
        scores = analysis.reported(group, "score")
        passed = int(sum(analysis.reported(group, "pass rate")))
        counts = passed, len(scores) - passed, analysis.taken(group) - len(scores)
        score = fsum(scores) / len(scores) if scores else None
        finding = analysis.findings.get(group)
        comparison, status = finding.comparison if finding else None, _status(analysis, group)
        for name in group.ids:
            by_id[name] = RowSummary(name, *counts, score, status, False, comparison)
    summary.rows = [by_id[name] for name in analysis.suite.rows]
    summary.regressions = [row.id for row in summary.rows if row.status == "regressed"]
    if analysis.plan.baseline_policy:
        summary.added = [name for name, row in analysis.suite.rows.items() if row.baseline is None]
    summary.compared = count([group for group in analysis.compared if group.now.scores])
    summary.planned, summary.scored = planned_and_scored(analysis)


def _status(analysis: Analysis, group: Group) -> RowStatus:
    now = group.now.results.tally()
    finding = analysis.findings.get(group)
    if finding and finding.state != "clear":
        return "accepted" if group.accepted else "regressed" if finding.state == "confirmed" else "suspect"
    if not now.of or is_unscored(analysis, group):
        return "errored" if group.now.results.size else "not_run"
    if finding and looks_better(finding.comparison.before, now):
        return "improved"
    return "passing" if now.passed == now.of else "flaky" if now.passed else "failing"


def add_means(analysis: Analysis, summary: SuiteSummary) -> None:
    summary.score, summary.pass_rate = analysis.mean("score"), analysis.mean("pass rate")
    summary.score_margin = _margin(analysis, "score")
    summary.pass_rate_margin = _margin(analysis, "pass rate")
    if analysis.partial:
        return
    everything = list(analysis.compared)
    whole = len(analysis.tested) == len(everything)
    found = analysis.drop.differences if whole else drop.differences(everything, analysis.look)
    if found:
        confirmed = analysis.drop.confirmed
        summary.pass_rate_change = _change(analysis, found["pass rate"], "pass rate" in confirmed)
        summary.score_change = _change(analysis, found["score"], "score" in confirmed)
    summary.detectable_drop = _detectable(analysis, found.get("pass rate"))


def _margin(analysis: Analysis, measure: Measure) -> float | None:
    """None where too few rows have two samples for their noise to stand for the rest."""
    rows = [(values, len(g.ids)) for g in analysis.groups if (values := analysis.reported(g, measure))]
    repeated = [(values, n) for values, n in rows if len(values) > 1]
    total, known = sum([n for _, n in rows]), sum([n for _, n in repeated])
    if not known or known < 0.9 * total:
        return None
    variance = fsum([squares(values) / (len(values) - 1) / len(values) * n for values, n in repeated])
    return Z_95 * sqrt(variance / known / total)


def _change(analysis: Analysis, found: Difference, confirmed: bool) -> Change:
    margin = 0.0 if analysis.proved_steady else Z_95 * sqrt(found.variance)
    change = 0.0 if abs(found.drop) < ROUNDING else -found.drop
    return Change(found.before, found.after, max(-1.0, change - margin), min(1.0, change + margin), confirmed)


def _detectable(analysis: Analysis, found: Difference | None) -> float | None:
    """Against the baseline, or without one, for a later run against this one."""
    plan = analysis.plan
    groups = [group for group in analysis.compared or analysis.groups if group.now.scores]
    if not (rows := count(groups)):
        return None
    now = sum([analysis.planned(group) * len(group.ids) for group in groups]) / rows
    if found:
        sizes = [analysis.compared[group].results.planned_scored * len(group.ids) for group in groups]
        before, spread = sum(sizes) / rows, found.spread
    else:
        before = AUTO_SAMPLES if analysis.auto else now
        spread = ((_margin(analysis, "pass rate") or 0) / Z_95) ** 2 * rows * now
    if now == 1 and not analysis.auto and (before == 1 or plan.baseline_samples == 1):
        return min(1.0, (plan.policy.max_regressions + 1) / rows)
    after = analysis.looks[-1].samples if plan.repeatable and len(analysis.looks) > 1 else now
    return drop.detectable(plan, rows, before, after, spread)
