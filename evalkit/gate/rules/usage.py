"""Cost and time, against the baseline's."""

from collections.abc import Iterator
from math import fsum
from statistics import median
from typing import NamedTuple

from evalkit.gate.analysis import Analysis
from evalkit.gate.evidence import Outcome
from evalkit.gate.permutation import ROUNDING
from evalkit.gate.rules.thresholds import FOR_THE_MERGE
from evalkit.gate.rules.wording import share
from evalkit.runs.summary import Rule, SuiteSummary

# A smaller rise is the machine's jitter, however large a share it is of an instant agent's time.
LEAST_SLOWDOWN_SECONDS = 0.01


class Usage(NamedTuple):
    usd: float | None  # a sample; None unless every answer's cost is known
    seconds: float | None


def measure(rows: list[list[Outcome]]) -> Usage:
    """Of planned samples that the agent answered, since the others were taken of some rows only."""
    costs: list[float] = []
    times: list[float] = []
    known = True
    for outcomes in rows:
        total = answers = 0.0
        for outcome in outcomes:
            if outcome.purpose != "planned":
                continue
            if outcome.seconds is not None:
                times.append(outcome.seconds)
            if outcome.usd is not None:
                total += outcome.usd
                answers += 1
            elif outcome.score is not None and not outcome.crashed:
                known = False
        if answers:
            costs.append(total / answers)
    return Usage(fsum(costs) / len(costs) if known and costs else None, median(times) if times else None)


def add_usage(analysis: Analysis, summary: SuiteSummary) -> None:
    """Over the rows that both runs have, where there are any: a new row is no rise in cost."""
    rows = analysis.suite.rows
    chosen = [rows[name] for group in analysis.compared or analysis.groups for name in group.ids]
    summary.usd_per_sample, summary.median_seconds = measure([row.current for row in chosen])
    before = measure([row.baseline for row in chosen if row.baseline])
    summary.baseline_usd_per_sample, summary.baseline_median_seconds = before


def usage_rules(analysis: Analysis, summary: SuiteSummary) -> Iterator[Rule]:
    policy = analysis.policy
    for key, limit, rule in (
        ("max_cost_increase", policy.max_cost_increase, _cost_rule),
        ("max_latency_increase", policy.max_latency_increase, _latency_rule),
    ):
        if limit is None:
            continue
        if analysis.partial:
            yield Rule(key, "skipped", FOR_THE_MERGE)
        elif not analysis.compared:
            yield Rule(key, "skipped", "There is nothing to compare with.")
        else:
            yield rule(key, limit, summary)


def _cost_rule(key: str, limit: float, summary: SuiteSummary) -> Rule:
    before, after = summary.baseline_usd_per_sample, summary.usd_per_sample
    if after is None:
        remedy = (
            "Have the agent return cost_usd, or usage and a model with a price (see prices: in the spec)."
        )
        return Rule(key, "error", "The agent's cost is unknown, so it cannot be compared.", remedy)
    if before is None:
        remedy = f"Record a baseline that reports its cost before you set {key}."
        return Rule(key, "error", "The baseline's cost is unknown, so it cannot be compared.", remedy)
    return _rise(key, limit, f"The cost of a sample went from ${before:.3g} to ${after:.3g}", before, after)


def _latency_rule(key: str, limit: float, summary: SuiteSummary) -> Rule:
    before, after = summary.baseline_median_seconds, summary.median_seconds
    if before is None or after is None:
        whose = "agent's" if after is None else "baseline's"
        return Rule(key, "error", f"The {whose} time is unknown, so it cannot be compared.", f"Remove {key}.")
    change = f"The median time went from {before:.3f} s to {after:.3f} s"
    if 0 < after - before < LEAST_SLOWDOWN_SECONDS:
        return Rule(key, "pass", f"{change}, which is too little to count.")
    return _rise(key, limit, change, before, after)


def _rise(key: str, limit: float, change: str, before: float, after: float) -> Rule:
    rise = f", up {after / before - 1:.0%}" if after > before > 0 else ""
    message = f"{change}{rise}. The gate allows a rise of {share(limit)}."
    if after > before * (1 + limit) * (1 + ROUNDING):
        return Rule(key, "fail", message, f"Bring it down, or raise {key}.")
    return Rule(key, "pass", message)
