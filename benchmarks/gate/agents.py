"""Simulated agents. Each gives the outcome of one sample of one row, by the row's position."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from random import Random
from typing import Protocol

from evalkit.gate.evidence import Outcome
from evalkit.runs.records import Purpose

JUDGE_THRESHOLD = 0.7


class Agent(Protocol):
    @property
    def rows(self) -> Sequence[object]: ...

    def sample(self, random: Random, row: int, index: int, purpose: Purpose) -> Outcome: ...


@cache
def checked(index: int, purpose: Purpose, *passed: bool) -> Outcome:
    """Shared between rows, which keeps a suite of 10,000 quick to simulate."""
    checks = tuple((f"check-{number}", each) for number, each in enumerate(passed))
    return Outcome(index, purpose, "passed" if all(passed) else "failed", sum(passed) / len(passed), checks)


def judged(index: int, purpose: Purpose, score: float) -> Outcome:
    passed = score >= JUDGE_THRESHOLD
    return Outcome(index, purpose, "passed" if passed else "failed", score, (("judge", passed),))


@dataclass
class Flaky:
    """One assertion, which each row passes at its own rate."""

    rows: list[float]

    def sample(self, random: Random, row: int, index: int, purpose: Purpose) -> Outcome:
        return checked(index, purpose, random.random() < self.rows[row])


@dataclass
class ManyChecks:
    """Several assertions, each with its own rate in each row."""

    rows: list[list[float]]

    def sample(self, random: Random, row: int, index: int, purpose: Purpose) -> Outcome:
        return checked(index, purpose, *[random.random() < rate for rate in self.rows[row]])


@dataclass
class Judged:
    """A continuous score around each row's own mean."""

    rows: list[float]

    def sample(self, random: Random, row: int, index: int, purpose: Purpose) -> Outcome:
        return judged(index, purpose, min(1.0, max(0.0, random.gauss(self.rows[row], 0.12))))


@dataclass
class Steady:
    """One answer a row, as its quality and its wording, before a noisy judge whose verdicts are cached."""

    rows: list[tuple[float, int]]
    verdicts: dict[tuple[int, tuple[float, int], int], float] = field(default_factory=dict)

    def sample(self, random: Random, row: int, index: int, purpose: Purpose) -> Outcome:
        key = row, self.rows[row], index
        if key not in self.verdicts:
            self.verdicts[key] = min(1.0, max(0.0, round(random.gauss(self.rows[row][0], 0.15), 1)))
        return judged(index, purpose, self.verdicts[key])
