"""The row test: is this row worse than in the baseline, as a whole or on one assertion?"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from evalkit.gate.fisher import Design, design, fisher
from evalkit.gate.history import CACHE_SIZE, Results
from evalkit.runs.summary import Comparison, Tally

# open: more samples could confirm it. stuck: they were asked for, and errored.
State = Literal["confirmed", "open", "stuck", "suspect", "clear"]
_STATES: tuple[State, ...] = ("confirmed", "open", "stuck", "suspect", "clear")

# No exact test can speak on one baseline sample. So many failures in a row are taken as a break all the same.
LONE_BASELINE = Design(horizon=60, allowed=0)
# A row that main passes less often than this is dear to clear, and says little when it fails.
_WORTH_RERUNNING = 0.5
_WORTH_RERUNNING_AFTER_A_PASS = 0.8


class Terms(NamedTuple):
    level: float  # for the row with all its assertions
    planned: int
    repeatable: bool
    deterministic: bool = False  # taken on trust: a pass that became a fail needs no test
    test_level: float | None = None  # for each of its tests, where that is known to be safe


class Finding(NamedTuple):
    state: State
    comparison: Comparison
    chance: float  # of so bad a result from an unchanged row
    more: int = 0  # samples to take next


@lru_cache(CACHE_SIZE)
def examine(before: Results, now: Results, terms: Terms) -> Finding:
    """The gravest of the row's tests. Among equals, the whole row's."""
    findings = [_test(before, now, name, terms, share) for name, share in shares(before)]
    gravest = min(findings, key=lambda finding: _STATES.index(finding.state))
    return findings[0] if gravest.state == "clear" else gravest


def shares(before: Results) -> Iterator[tuple[str | None, float]]:
    """The row's tests, each with its part of the row's level. A lone assertion is the whole row."""
    assertions = [name for name in before.series if name is not None]
    if len(assertions) < 2:
        yield None, 1.0
    else:
        yield None, 0.5
        yield from ((name, 0.5 / len(assertions)) for name in assertions)


def looks_better(low: Tally, high: Tally) -> bool:
    """Enough of a gap to list the row, though not to decide anything."""
    if not low.of or not high.of:
        return False
    gap = high.passed / high.of - low.passed / low.of
    return gap == 1 or (gap > 0.33 and fisher(high.passed, high.of, low.passed, low.of) < 0.21)


def _test(before: Results, now: Results, assertion: str | None, terms: Terms, share: float) -> Finding:
    was, seen = before.tally(assertion), now.tally(assertion)
    chance = fisher(was.passed, was.of, seen.passed, seen.of)
    level = terms.test_level or terms.level * share

    def found(state: State, more: int = 0) -> Finding:
        return Finding(state, Comparison(was, seen, assertion), chance, more)

    if seen.passed * was.of >= was.passed * seen.of:
        return found("clear")
    unconfirmed = found("suspect" if looks_better(seen, was) else "clear")
    if terms.deterministic:
        return found("confirmed") if was.passed == was.of and not seen.passed else unconfirmed
    if not terms.repeatable and not now.purposes["confirm"]:
        return found("confirmed") if chance <= level else unconfirmed
    plan = design(was.passed, was.of, level, terms.planned)
    if plan is None and before.tally() == was == Tally(1, 1):
        plan = LONE_BASELINE
    if plan is None:
        return unconfirmed
    counted = now.of(assertion)[: plan.horizon]
    passes = sum(counted)
    failures_short = plan.horizon - plan.allowed - (len(counted) - passes)
    if failures_short <= 0:
        return found("confirmed")
    if passes > plan.allowed or not _promising(was, seen, chance):
        return unconfirmed
    undecided = now.size - seen.of
    if undecided >= seen.of + 3 and now.purposes["confirm"] >= 3:
        return found("stuck" if now.errored * 2 >= undecided else "suspect")
    return found("open", min(_step(now.size), failures_short + passes, plan.horizon - len(counted)))


def _promising(was: Tally, seen: Tally, chance: float) -> bool:
    """Giving up early can only lose alarms, so this is about cost alone."""
    rate = was.passed / was.of
    if not seen.passed:
        return rate >= _WORTH_RERUNNING and chance < 0.501
    most_passes = (seen.of + 1) / 2 if rate == 1 else rate * seen.of / 2
    return rate >= _WORTH_RERUNNING_AFTER_A_PASS and seen.passed <= most_passes


def _step(taken: int) -> int:
    """Small while most rows still clear, then large, since each step is a wait for the slowest call."""
    return max(1, taken - 2) if taken < 10 else 2 * taken
