"""Fisher's exact test, and how long to run a row so that it can speak."""

from bisect import bisect_left
from functools import lru_cache
from math import ceil, exp, lgamma, sqrt
from typing import NamedTuple

from evalkit.gate.history import CACHE_SIZE

# Where the baseline is strong enough, the horizon also catches a row that keeps this share of its pass rate.
_PARTLY_BROKEN = 0.2
_LONGEST_FOR_PARTLY_BROKEN = 30
_POWER_WORTH_A_CALL = 0.005


class Design(NamedTuple):
    """A row is confirmed worse when at most `allowed` of its first `horizon` samples pass."""

    horizon: int
    allowed: int


def _log_choose(total: int, chosen: int) -> float:
    return lgamma(total + 1) - lgamma(chosen + 1) - lgamma(total - chosen + 1)


@lru_cache(CACHE_SIZE)
def fisher(passed_before: int, before: int, passed_after: int, after: int) -> float:
    """One-sided: the chance of so few of the passes falling after the change, if nothing changed."""
    passes = passed_before + passed_after
    ways = _log_choose(before + after, passes)
    tail = range(max(0, passes - before), passed_after + 1)
    return min(1.0, sum(exp(_log_choose(after, k) + _log_choose(before, passes - k) - ways) for k in tail))


@lru_cache(CACHE_SIZE)
def design(passed: int, of: int, level: float, planned: int) -> Design | None:
    """Fixed from the baseline alone. None where it is too weak to confirm a break at a bearable cost."""

    def allowed(horizon: int) -> int:
        return bisect_left(range(horizon + 1), True, key=lambda k: fisher(passed, of, k, horizon) > level) - 1

    def worth(option: Design) -> float:
        rate = _PARTLY_BROKEN * passed / of
        power = sum(
            exp(_log_choose(option.horizon, k)) * rate**k * (1 - rate) ** (option.horizon - k)
            for k in range(option.allowed + 1)
        )
        return power - _POWER_WORTH_A_CALL * option.horizon

    longest = max(planned, ceil(sqrt(6 / level)))  # what a baseline of 2 passes in 3 needs
    horizons = range(max(planned, 1), longest + 1)
    first = bisect_left(horizons, True, key=lambda horizon: fisher(passed, of, 0, horizon) <= level)
    if first == len(horizons):
        return None
    options = range(horizons[first], max(horizons[first], _LONGEST_FOR_PARTLY_BROKEN) + 1)
    if len(options) == 1:
        return Design(options[0], allowed(options[0]))
    return max((Design(horizon, allowed(horizon)) for horizon in options), key=worth)


def best_case(passes: int, before: int, after: int) -> float:
    """The smallest result that `fisher` can give with so many passes in all."""
    passed_before = min(passes, before)
    return fisher(passed_before, before, passes - passed_before, after)


def shared_level(budget: float, best_cases: list[float]) -> float:
    """Tarone's rule: a test that could never reach the level needs no part of the budget."""
    ordered = sorted(best_cases)
    for count, next_best in enumerate(ordered[1:], 1):
        if next_best > budget / count:
            return budget / count
    return budget / max(1, len(ordered))
