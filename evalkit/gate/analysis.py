"""What the samples so far say about one suite. The schedule and the verdict both read it, so they agree."""

from functools import cached_property
from math import fsum

from evalkit.gate import budget, drop
from evalkit.gate.drop import Drop, Measure
from evalkit.gate.evidence import SuiteEvidence
from evalkit.gate.fisher import best_case, shared_level
from evalkit.gate.groups import Group, count, gather
from evalkit.gate.history import History
from evalkit.gate.looks import AUTO_SAMPLES, Look, looks
from evalkit.gate.permutation import ROUNDING, Values
from evalkit.gate.rows import Finding, Terms, examine, shares
from evalkit.runs.records import Shard


class Analysis:
    def __init__(self, suite: SuiteEvidence, shard: Shard | None) -> None:
        self.suite = suite
        self.plan = suite.plan
        self.policy = suite.plan.policy
        self.partial = shard is not None and shard.count > 1
        self.groups = gather(suite)
        # Rows with a scored sample in the baseline, and that baseline.
        self.compared = {g: g.before for g in self.groups if g.before and g.before.results.series[None]}
        recorded = any(group.recordings for group in self.groups)
        self.auto = self.plan.samples == "auto" and not recorded
        self.looks = looks(self.plan, recorded)

    def planned(self, group: Group) -> int:
        """How many samples the row gets whatever their results."""
        if group.recordings:
            return group.recordings
        if self.plan.samples != "auto":
            return self.plan.samples
        alone = self.plan.as_baseline or self.partial or not self.compared
        return AUTO_SAMPLES if alone and self.plan.repeatable else 1

    def taken(self, group: Group) -> int:
        """How many samples stand behind the row's reported figures, errored ones included."""
        return group.now.results.taken if self.auto else group.now.results.purposes["planned"]

    def reported(self, group: Group, measure: Measure) -> Values:
        values = drop.values(group.now, measure)
        return values if self.auto else values[: group.now.results.planned_scored]

    def mean(self, measure: Measure) -> float | None:
        rows = [(values, len(g.ids)) for g in self.groups if (values := self.reported(g, measure))]
        if not rows:
            return None
        return fsum([fsum(values) / len(values) * n for values, n in rows]) / sum([n for _, n in rows])

    @cached_property
    def floors(self) -> list[tuple[str, Measure, float, float]]:
        """Each floor's key, measure and value, and the suite's figure."""
        floors: list[tuple[str, Measure, float | None]] = [
            ("min_score", "score", self.policy.min_score),
            ("min_pass_rate", "pass rate", self.policy.min_pass_rate),
        ]
        return [
            (key, measure, floor, value)
            for key, measure, floor in floors
            if floor is not None and (value := self.mean(measure)) is not None
        ]

    @cached_property
    def failed_must_pass(self) -> list[str]:
        tags = set(self.policy.must_pass)
        failing = [g for g in self.groups if not all(g.now.results.series[None])] if tags else []
        rows = self.suite.rows
        return [name for g in failing for name in g.ids if not tags.isdisjoint(rows[name].record.tags)]

    @cached_property
    def findings(self) -> dict[Group, Finding]:
        level, test_level = budget.of_row(self.plan), self._fixed_level()
        return {
            group: examine(
                before.results,
                group.now.results,
                Terms(level, self.planned(group), self.plan.repeatable, self._certain(group), test_level),
            )
            for group, before in self.compared.items()
        }

    def found(self, *states: str) -> list[Group]:
        return [g for g, finding in self.findings.items() if finding.state in states and not g.accepted]

    @cached_property
    def regressed(self) -> list[Group]:
        return self.found("confirmed")

    @property
    def too_many_regressed(self) -> bool:
        return count(self.regressed) > self.policy.max_regressions

    @cached_property
    def tested(self) -> list[Group]:
        """The rows of the suite test."""
        allowed = set() if self.too_many_regressed else set(self.regressed)
        return [group for group in self.compared if not group.accepted and group not in allowed]

    def reached(self, even: bool) -> Look:
        """The last look for which every tested row has its samples."""
        complete = (
            look
            for look in reversed(self.looks)
            if (look.even or not even) and all(g.now.results.taken >= look.of(g) for g in self.tested)
        )
        return next(complete, self.looks[0])

    @cached_property
    def look(self) -> Look:
        """The look that decides the suite test."""
        look = self.reached(even=True)
        # `auto` may have taken three samples of every row, between two of its looks.
        fewest = min([group.now.results.taken for group in self.tested], default=0)
        return Look(fewest, fewest, look.reach) if self.auto and fewest > look.samples else look

    @cached_property
    def drop(self) -> Drop:
        return self.drop_among(self.tested)

    def drop_among(self, groups: list[Group]) -> Drop:
        found = drop.differences(groups, self.look)
        return drop.exact_drop(self.plan, found) if self.proved_steady else drop.noisy_drop(self.plan, found)

    @cached_property
    def fallen_steadily(self) -> dict[Group, History]:
        """The rows that came out worse, if no row has ever varied within a run."""
        steady = self.plan.samples != 1 and all(
            group.now.steady and before.steady and len(before.results.series[None]) >= AUTO_SAMPLES
            for group, before in self.compared.items()
        )
        return {g: before for g, before in self.compared.items() if steady and _fell(before, g.now)}

    @property
    def steady_level(self) -> float:
        # With nothing left to run, the steady test is the only one that such a suite can fail.
        return budget.of_suite(self.plan) * (budget.STEADY_TEST if self.plan.repeatable else 1)

    @cached_property
    def proved_steady(self) -> bool:
        return any(
            drop.chance_of_steady_fall(before.results.tally().of, group.now.results.tally().of)
            <= self.steady_level
            for group, before in self.fallen_steadily.items()
        )

    def on_trust(self, group: Group) -> bool:
        """Whether the row is taken to be deterministic, with no evidence that it is."""
        lone_baseline = len(self.compared[group].results.series[None]) == 1
        single = (group.recordings or self.plan.samples) == 1
        if self.plan.repeatable:
            return single and (lone_baseline or self.plan.baseline_samples == 1)
        return single or (lone_baseline and not group.now.results.purposes["confirm"])

    def _certain(self, group: Group) -> bool:
        return self.on_trust(group) or (not self.plan.repeatable and self.proved_steady)

    def _fixed_level(self) -> float | None:
        """Where no sample was chosen by results, rows that could never be confirmed need no budget."""
        if self.plan.repeatable or self.partial:
            return None
        best_cases = []
        for group, before in self.compared.items():
            sides = before.results, group.now.results
            if any(side.size != side.purposes["planned"] for side in sides):
                return None
            for assertion, _ in shares(before.results):
                was, seen = (side.tally(assertion) for side in sides)
                best_cases += [best_case(was.passed + seen.passed, was.of, seen.of)] * len(group.ids)
        return shared_level(budget.ROW_TESTS * budget.of_suite(self.plan), best_cases)


def _fell(before: History, now: History) -> bool:
    if not before.scores or not now.scores:
        return False
    return now.scores[0] < before.scores[0] - ROUNDING or now.results.passes[0] < before.results.passes[0]
