"""The suite test: with each row's samples shuffled between the runs, how often would the mean drop so far?

On passes it is the Cochran-Mantel-Haenszel test. The shuffles are never drawn. Their first three moments are
known exactly, and the third matters when rare failures meet a baseline of another size.
"""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from math import cbrt, fsum, sqrt
from typing import NamedTuple

from evalkit.gate.history import CACHE_SIZE

Values = tuple[float, ...]
ROUNDING = 1e-9


class Difference(NamedTuple):
    """Two means, and what shuffling does to `before - after`."""

    before: float
    after: float
    variance: float
    third_moment: float
    step: float  # the variance times the jump that one swapped sample makes
    spread: float  # the variance of one sample among its own row's in its own run

    @property
    def drop(self) -> float:
        return self.before - self.after

    def z(self, tolerated: float = 0.0) -> float:
        """The evidence that the drop is more than `tolerated`, in standard normal units."""
        if not self.variance:
            return float("-inf")
        deviation = sqrt(self.variance)
        plain = (self.drop - tolerated - self.step / self.variance / 2) / deviation
        skew = self.third_moment / deviation**3
        if abs(skew) < 1e-6:
            return plain
        return 6 / skew * (cbrt(1 + skew * plain / 2) - 1) + skew / 6  # Wilson and Hilferty


def difference(rows: Iterable[tuple[Values, Values, int]]) -> Difference:
    """`rows`: values before, values after, and how many rows have these. Each row weighs the same."""
    strata = [(_stratum(before, after), count) for before, after, count in rows]
    total = sum(count for _, count in strata)
    powers = (1, 1, 2, 3, 3, 1)
    return Difference(
        *(
            fsum([stratum[field] * count for stratum, count in strata]) / total**power
            for field, power in enumerate(powers)
        )
    )


def squares(values: Values) -> float:
    """The sum of squared distances from the mean."""
    mean = sum(values) / len(values)
    return sum([(value - mean) ** 2 for value in values])


@lru_cache(CACHE_SIZE)
def _stratum(before: Values, after: Values) -> Difference:
    n, m = len(before), len(after)
    means = fsum(before) / n, fsum(after) / m
    pooled = sorted(before + after)
    if pooled[-1] - pooled[0] < ROUNDING:
        return Difference(*means, 0.0, 0.0, 0.0, 0.0)
    size = n + m
    mean = sum(pooled) / size
    scale = size / (n * m)
    total_squares = sum([(value - mean) ** 2 for value in pooled])
    variance = scale * total_squares / (size - 1)
    third_moment = 0.0
    if n != m:
        cubes = sum([(value - mean) ** 3 for value in pooled])
        third_moment = scale**2 * (m - n) * cubes / ((size - 1) * (size - 2))
    jump = scale * max([high - low for low, high in pairwise(pooled)])
    within = max(0.0, total_squares - (means[0] - means[1]) ** 2 / scale)
    return Difference(*means, variance, third_moment, variance * jump, within / max(1, size - 2))
