"""The figures that the charts draw, each with a 95% interval."""

from collections.abc import Iterable
from math import ceil, floor, fsum, sqrt
from statistics import fmean, median

from evalkit.gate.evidence import SuiteEvidence
from evalkit.runs.summary import SuiteSummary

Estimate = tuple[float | None, float | None, float | None]  # the value, and the interval's two ends
_UNKNOWN: Estimate = None, None, None
_Z = 1.96


def estimates(summary: SuiteSummary, suite: SuiteEvidence) -> list[Estimate]:
    """Pass rate, score, cost and time."""
    planned = [o for row in suite.rows.values() for o in row.current if o.purpose == "planned"]
    return [
        _share(summary.pass_rate, summary.pass_rate_margin),
        _share(summary.score, summary.score_margin),
        mean_of(_credible(outcome.usd for outcome in planned)),
        median_of(_credible(outcome.seconds for outcome in planned)),
    ]


def _credible(values: Iterable[float | None]) -> list[float]:
    """An agent reports its own cost, and one absurd figure must not break the charts."""
    return [value for value in values if value is not None and 0 <= value < 1e9]


def _share(value: float | None, margin: float | None) -> Estimate:
    if value is None or margin is None:
        return value, None, None
    return value, max(0, value - abs(margin)), min(1, value + abs(margin))


def mean_of(values: list[float]) -> Estimate:
    if not values:
        return _UNKNOWN
    count, mean = len(values), fmean(values)
    if count == 1:
        return mean, None, None
    margin = _Z * sqrt(fsum((value - mean) ** 2 for value in values) / (count - 1) / count)
    return mean, max(0, mean - margin), mean + margin


def median_of(values: list[float]) -> Estimate:
    """The interval lies between two of the sorted values, so it assumes no shape for times."""
    if not values:
        return _UNKNOWN
    ordered, middle = sorted(values), (len(values) - 1) / 2
    reach = _Z * sqrt(len(values)) / 2
    low, high = max(0, floor(middle - reach)), min(len(values) - 1, ceil(middle + reach))
    return median(ordered), ordered[low], ordered[high]
