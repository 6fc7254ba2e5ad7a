"""Which suite of which earlier runs each suite is compared with."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.masking import mask
from evalkit.runs.eligibility import same_agent, usable_suites, why_not_baseline
from evalkit.runs.records import Plan, Shard, SuiteKey, SuitePlan
from evalkit.runs.run import Run
from evalkit.spec.suite import DEFAULT_VARIANT


@dataclass(frozen=True)
class Source:
    run: Run
    suite: SuitePlan


def check_baselines(baselines: Sequence[Run], shard: Shard | None) -> None:
    for run in baselines:
        if reason := why_not_baseline(run, shard):
            raise EvalkitError(f"{run.folder} cannot be a baseline: {reason}. Use a complete run.")


def pair(plan: Plan, baselines: Sequence[Run], whole: set[str]) -> dict[SuiteKey, list[Source]]:
    """For each suite, its baseline and then the runs that may be pooled with it.

    `whole` names the suites that run with all their variants.
    """
    usable = [(run, usable_suites(run)) for run in {run.plan.info.id: run for run in baselines}.values()]
    pairs = {}
    for suite in plan.suites:
        found = [
            (run, keys, _counterpart(suite, plan, run.plan, suite.name in whole)) for run, keys in usable
        ]
        sources = [Source(run, other) for run, keys, other in found if other and other.key in keys]
        if sources:
            first = sources[0]
            pairs[suite.key] = [s for s in sources if s is first or _poolable(first, s)]
            if len(pairs[suite.key]) < len(sources):
                suite.notes.append(
                    "Baseline runs of another commit, spec or agent were left out of the pool."
                )
        elif any(other for _, _, other in found) and not (suite.skipped or suite.error):
            plan.notes.append(
                f"{label(suite)} errored, was filtered or was skipped in the baseline, so it is not compared."
            )
    return pairs


def vanished(
    plan: Plan, baselines: Sequence[Run], pairs: dict[SuiteKey, list[Source]], top: Path
) -> Iterator[str]:
    """A note for each suite of the baseline that this run lacks."""
    here = {suite.key for suite in plan.suites}
    here |= {sources[0].suite.key for sources in pairs.values()}
    specs = {suite.spec for suite in plan.suites}
    for suite in {suite.key: suite for run in baselines for suite in run.plan.suites}.values():
        if suite.key not in here:
            still_there = (top / suite.spec).is_file() and suite.spec not in specs
            fate = "was not run" if still_there or suite.spec in specs else "has vanished"
            yield f"{absent(suite)} {fate} here, so nothing checks it."


def absent(suite: SuitePlan) -> str:
    """How a note of `vanished` begins."""
    return f"{label(suite)} is in the baseline but"


def label(suite: SuitePlan) -> str:
    return f"The suite {suite.name}" + (f" ({suite.variant})" if suite.variant else "")


def _counterpart(suite: SuitePlan, plan: Plan, baseline: Plan, whole: bool) -> SuitePlan | None:
    siblings = [other for other in baseline.suites if mask(other.name) == suite.name]
    if not siblings:  # it may have been renamed
        names = {other.name for other in plan.suites}
        siblings = [
            other for other in baseline.suites if other.spec == suite.spec and other.name not in names
        ]
    for other in siblings:
        if (other.variant or DEFAULT_VARIANT) == (suite.variant or DEFAULT_VARIANT):
            return other
    # The only model swapped for another: the change that most needs a gate.
    is_only = whole and sum(other.name == suite.name for other in plan.suites) == 1
    return siblings[0] if is_only and len(siblings) == 1 else None


def _poolable(first: Source, other: Source) -> bool:
    # Two runs of a recorded agent are copies of one recording.
    return first.suite.repeatable and same_agent(first.run.plan, first.suite, other.run.plan, other.suite)
