"""How well the judge's verdicts agree with the labels. A missing verdict counts as a wrong one."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import itemgetter

from msgspec import Struct

from evalkit.calibration.judging import Judged


class Threshold(Struct):
    threshold: float
    accuracy: float


class Agreement(Struct, kw_only=True):
    rows: int
    accuracy: float  # of pairs: the mean over both orders
    kappa: float | None  # of pairs: in the file's order. None: labels and verdicts are all the same
    majority: float  # the accuracy of always giving the commonest label
    no_verdict: int  # calls' worth: a pair has two
    # Answers only.
    false_passes: int | None = None
    false_failures: int | None = None
    best: Threshold | None = None
    # Pairs only.
    kappa_swapped: float | None = None
    order_consistency: float | None = None


def measure(judged: Sequence[Judged]) -> Agreement:
    labels = [each.item.label for each in judged]
    orders = [[each.opinions[n].verdict for each in judged] for n in range(len(judged[0].opinions))]
    outcomes = Counter(pair for verdicts in orders for pair in zip(labels, verdicts, strict=True))
    agreement = Agreement(
        rows=len(judged),
        accuracy=sum(outcomes[label, label] for label in set(labels)) / outcomes.total(),
        kappa=kappa(labels, orders[0]),
        majority=max(Counter(labels).values()) / len(labels),
        no_verdict=sum(verdicts.count(None) for verdicts in orders),
    )
    if len(orders) == 2:
        agreement.kappa_swapped = kappa(labels, orders[1])
        agreement.order_consistency = sum(a == b for a, b in zip(*orders, strict=True)) / len(labels)
        return agreement
    agreement.false_passes, agreement.false_failures = outcomes["fail", "pass"], outcomes["pass", "fail"]
    assertion = judged[0].assertion
    if not getattr(assertion, "dimensions", None):
        scored = [
            (score, (each.item.label == "pass") != assertion.negate)
            for each in judged
            if (score := each.opinions[0].score) is not None
        ]
        agreement.best = best_threshold(scored, len(judged), assertion.threshold)
    return agreement


def kappa(labels: Sequence[str], verdicts: Sequence[str | None]) -> float | None:
    """Cohen's."""
    rows, given = len(labels), Counter(verdicts)
    agreed = sum(label == verdict for label, verdict in zip(labels, verdicts, strict=True))
    by_chance = sum(count * given[label] for label, count in Counter(labels).items())
    return None if by_chance == rows**2 else (agreed * rows - by_chance) / (rows**2 - by_chance)


def best_threshold(scored: Sequence[tuple[float, bool]], rows: int, current: float) -> Threshold | None:
    """Over (score, whether it should pass). Of equally good ones, the nearest to `current`."""
    if not scored:
        return None
    right_at = {current: sum((score >= current) == passes for score, passes in scored)}
    right = sum(passes for _, passes in scored)  # at the lowest score, everything passes
    for score, alike in groupby(sorted(scored), key=itemgetter(0)):
        right_at[score] = right
        right += sum(-1 if passes else 1 for _, passes in alike)
    right_at.setdefault(1.0, right)
    threshold = max(right_at, key=lambda threshold: (right_at[threshold], -abs(threshold - current)))
    return Threshold(threshold, right_at[threshold] / rows)


def wrongness(judged: Judged) -> float:
    """0 where the judge agrees. Higher is worse: wrong in both orders, or far from the threshold."""
    return sum(
        1 + (0 if opinion.score is None else abs(opinion.score - judged.assertion.threshold))
        for opinion in judged.opinions
        if opinion.verdict not in (None, judged.item.label)
    )
