"""Whether the suite's pass rate or score has dropped."""

from collections import Counter
from math import sqrt
from statistics import NormalDist
from typing import Literal, NamedTuple

from evalkit.gate import budget
from evalkit.gate.groups import Group
from evalkit.gate.history import History
from evalkit.gate.looks import Look
from evalkit.gate.permutation import ROUNDING, Difference, Values, difference
from evalkit.runs.records import SuitePlan

Measure = Literal["pass rate", "score"]
MEASURES: tuple[Measure, ...] = ("pass rate", "score")
Z_95 = 1.959964
_Z_POWER_80 = 0.841621


class Drop(NamedTuple):
    differences: dict[Measure, Difference]
    excess: dict[Measure, float]  # how far z is past the threshold; below 0, the drop is not confirmed

    @property
    def confirmed(self) -> list[Measure]:
        return [measure for measure, excess in self.excess.items() if excess >= 0]

    @property
    def greatest(self) -> float:
        return max(self.excess.values(), default=float("-inf"))


def values(history: History, measure: Measure) -> Values:
    return history.scores if measure == "score" else history.results.passes


def differences(groups: list[Group], look: Look) -> dict[Measure, Difference]:
    """Empty where no row has a planned sample scored on both sides."""
    found = {}
    for measure in MEASURES:
        rows: Counter[tuple[Values, Values]] = Counter()
        for group in groups:
            if group.before and group.before.results.planned_scored and group.now.scores:
                # The baseline's added rounds were taken because it looked bad, so they would flatter it.
                before = values(group.before, measure)[: group.before.results.planned_scored]
                rows[before, values(group.now, measure)[: look.of(group)]] += len(group.ids)
        if rows:
            found[measure] = difference((before, after, count) for (before, after), count in rows.items())
    return found


def noisy_drop(plan: SuitePlan, found: dict[Measure, Difference]) -> Drop:
    z = {measure: each.z(plan.policy.max_drop) for measure, each in found.items()}
    # With one assertion that can fail, pass rate and score are one test.
    tests = len({round(each.z(), 6) for each in found.values() if each.variance})
    threshold = _threshold(plan, max(1, tests))
    return Drop(found, {measure: value - threshold for measure, value in z.items()})


def exact_drop(plan: SuitePlan, found: dict[Measure, Difference]) -> Drop:
    """For an agent that has shown no noise: what was measured is what there is."""
    beyond = {measure: each.drop > plan.policy.max_drop + ROUNDING for measure, each in found.items()}
    return Drop(found, {measure: float("inf" if fell else "-inf") for measure, fell in beyond.items()})


def chance_of_steady_fall(before: int, after: int) -> float:
    """The most that a noisy row can do: give one result `before` times, then a worse one `after` times."""
    share = before / (before + after)
    return float(share**before * (1 - share) ** after)


def detectable(plan: SuitePlan, rows: int, before: float, after: float, spread: float) -> float:
    """The drop in pass rate that the test confirms four times in five, given the samples a row."""
    scale = (_threshold(plan, 1) + _Z_POWER_80) ** 2 * (1 / before + 1 / after) / rows
    # drop^2 = scale * (spread + drop / 2), as a drop brings noise of its own.
    drop = scale / 4 + sqrt(scale**2 / 16 + scale * spread)
    return min(1.0, plan.policy.max_drop + drop)


def _threshold(plan: SuitePlan, tests: int) -> float:
    return -NormalDist().inv_cdf(budget.SUITE_TEST * budget.of_suite(plan) / tests)
