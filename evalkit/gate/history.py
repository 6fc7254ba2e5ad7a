"""One side of a row, digested. Equal digests are one object, so that equal rows are tested once."""

from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING

from evalkit.runs.records import Purpose, Status
from evalkit.runs.summary import Tally

if TYPE_CHECKING:
    from evalkit.gate.evidence import Checks, Outcome

CACHE_SIZE = 8192
_Mark = tuple[Purpose, Status, "Checks", bool]
_scored_mark = attrgetter("purpose", "status", "checks", "crashed", "score")
_index = attrgetter("index")


@dataclass(slots=True, eq=False)
class Results:
    """What passed and failed. Hashed by identity, like History."""

    purposes: Counter[Purpose]
    size: int
    errored: int
    crashed: int
    # Pass or fail for each sample that decided it, by index: of the whole row (None), then of each assertion.
    series: dict[str | None, list[bool]]
    varied: bool  # some series holds both
    # Of the samples that were not chosen by the row's own results: planned ones, then added rounds.
    taken: int
    positions: list[int]  # of the scored ones, among all samples
    passes: tuple[float, ...]
    planned_scored: int

    def of(self, assertion: str | None) -> list[bool]:
        # An agent that crashes meets no assertion, even one that it has never been seen to answer.
        return self.series.get(assertion) or [False] * self.crashed

    def tally(self, assertion: str | None = None) -> Tally:
        series = self.of(assertion)
        return Tally(sum(series), len(series))


@dataclass(slots=True, eq=False)
class History:
    results: Results
    scores: tuple[float, ...]  # in step with `results.passes`
    steady: bool  # every scored sample came out the same


def of_current(outcomes: list["Outcome"]) -> History:
    return _history(tuple(map(_scored_mark, sorted(outcomes, key=_index))))


def of_baseline(outcomes: list["Outcome"]) -> History:
    """A baseline's order means nothing, and without it more rows are equal."""
    return _history(tuple(sorted(map(_scored_mark, outcomes))))


@lru_cache(CACHE_SIZE)
def _history(samples: tuple[tuple[*_Mark, float | None], ...]) -> History:
    results = _results(tuple([sample[:-1] for sample in samples]))
    scores = [sample[-1] for sample in samples]
    steady = not results.varied and len(set(scores) - {None}) <= 1
    return History(results, tuple([scores[position] or 0.0 for position in results.positions]), steady)


@lru_cache(CACHE_SIZE)
def _results(marks: tuple[_Mark, ...]) -> Results:
    names = dict.fromkeys(name for _, _, checks, _ in marks for name, _ in checks)
    series: dict[str | None, list[bool]] = {name: [] for name in (None, *names)}
    scored: dict[Purpose, list[int]] = {"planned": [], "round": [], "confirm": [], "top_up": []}
    for position, (purpose, status, checks, crashed) in enumerate(marks):
        if status != "errored":
            scored[purpose].append(position)
            series[None].append(status == "passed")
        for name, passed in [(name, False) for name in names] if crashed else checks:
            series[name].append(passed)
    purposes = Counter(purpose for purpose, _, _, _ in marks)
    positions = scored["planned"] + scored["round"]
    return Results(
        purposes=purposes,
        size=len(marks),
        errored=len(marks) - len(series[None]),
        crashed=sum(crashed for _, _, _, crashed in marks),
        series=series,
        varied=any(len(set(each)) > 1 for each in series.values()),
        taken=purposes["planned"] + purposes["round"],
        positions=positions,
        passes=tuple([float(marks[position][1] == "passed") for position in positions]),
        planned_scored=len(scored["planned"]),
    )
