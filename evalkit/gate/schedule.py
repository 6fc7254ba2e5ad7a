"""Which samples the gate still wants.

Each answer is a wave of agent calls. It depends on the stored samples alone, so a resumed run goes on as the
first would have.
"""

from collections.abc import Callable, Iterable
from itertools import count as integers
from itertools import islice

from evalkit.gate import drop
from evalkit.gate.analysis import Analysis
from evalkit.gate.evidence import SuiteEvidence, Want
from evalkit.gate.groups import Group, count
from evalkit.gate.looks import AUTO_SAMPLES, CONCLUSIVE
from evalkit.gate.permutation import ROUNDING
from evalkit.gate.rules.evidence import evidence_rules
from evalkit.runs.records import Purpose, Shard

TOPPED_UP = 10
SHOWN = 5  # regressions worth confirming beyond the allowance, once the verdict is certain
_TRIES_FOR_EACH_SHOWN = 3

Needs = dict[str, int]  # more samples, by row


def wanted(suite: SuiteEvidence, shard: Shard | None = None) -> list[Want]:
    """The runner runs all of these, in order, and asks again until there are none."""
    if suite.plan.skipped or suite.plan.error:
        return []
    analysis = Analysis(suite, shard)
    if needs := _planned(analysis):
        return _wants(suite, needs, "planned")
    if not suite.plan.repeatable or any(rule.verdict == "error" for rule in evidence_rules(analysis)):
        return []
    stages: list[tuple[Callable[[Analysis], Needs], Purpose]] = [
        (_for_floors, "round"),
        (_top_ups, "top_up"),
        (_reruns, "confirm"),
        (_steadiness, "confirm"),
        (_next_round, "round"),
    ]
    for stage, purpose in stages:
        if needs := stage(analysis):
            return _wants(suite, needs, purpose)
    return []


def _wants(suite: SuiteEvidence, needs: Needs, purpose: Purpose) -> list[Want]:
    """Round by round, so that a provider's bad minute is spread over the rows."""
    rounds: list[list[Want]] = [[] for _ in range(max(needs.values()))]
    for name, row in suite.rows.items():
        if name in needs:
            free: Iterable[int] = range(needs[name])
            if row.current:
                taken = {outcome.index for outcome in row.current}
                free = islice((index for index in integers() if index not in taken), needs[name])
            for wants, index in zip(rounds, free, strict=False):
                wants.append(Want(name, index, purpose))
    return [want for wants in rounds for want in wants]


def _each(short: Iterable[tuple[Group, int]]) -> Needs:
    return {name: more for group, more in short if more > 0 for name in group.ids}


def _planned(analysis: Analysis) -> Needs:
    def short(group: Group) -> int:
        results = group.now.results
        if analysis.auto and results.taken and not results.passes:
            return AUTO_SAMPLES - results.taken  # one error must not leave a row unscored
        return analysis.planned(group) - results.purposes["planned"]

    return _each((group, short(group)) for group in analysis.groups)


def _for_floors(analysis: Analysis) -> Needs:
    """Under `auto`, a figure that is below its floor, or within its own noise of it, needs more samples."""
    if not analysis.auto or not analysis.floors:
        return {}
    noise = {measure: found.variance**0.5 for measure, found in analysis.drop.differences.items()}
    if all(value >= floor + noise.get(measure, 0) for _, measure, floor, value in analysis.floors):
        return {}
    return _each((group, AUTO_SAMPLES - group.now.results.taken) for group in analysis.groups)


def _top_ups(analysis: Analysis) -> Needs:
    def short(group: Group) -> int:
        pooled = group.before.results.size if group.before and analysis.plan.same_as_baseline else 0
        return TOPPED_UP - group.now.results.size - pooled

    if not analysis.plan.as_baseline:
        return {}
    return _each((group, short(group)) for group in analysis.groups if group.now.results.varied)


def _reruns(analysis: Analysis) -> Needs:
    findings, open_rows = analysis.findings, analysis.found("open")
    worth_confirming = analysis.policy.max_regressions + SHOWN
    room = max(0, worth_confirming - count(analysis.regressed))
    if count(open_rows) > room and (_is_certain(analysis) or analysis.drop.confirmed):
        # The worst few go first. They probably settle the verdict, and the rest can stay suspects.
        started = {group for group in analysis.compared if group.now.results.purposes["confirm"]}
        if count(started) < _TRIES_FOR_EACH_SHOWN * worth_confirming:
            return _worst(analysis, open_rows, room)
        if _is_certain(analysis):
            return _worst(analysis, [group for group in open_rows if group in started], room)
    return _each((group, findings[group].more) for group in open_rows)


def _worst(analysis: Analysis, groups: list[Group], room: int) -> Needs:
    found = {name: analysis.findings[group] for group in groups for name in group.ids}
    ranked = sorted(filter(found.__contains__, analysis.suite.rows), key=lambda name: found[name].chance)
    return {name: found[name].more for name in ranked[:room]}


def _steadiness(analysis: Analysis) -> Needs:
    """Where no row has ever varied, a few more samples of one fallen row show that the drop is no fluke."""
    fallen = [group for group in analysis.fallen_steadily if not group.accepted]
    if not fallen or analysis.proved_steady or _already_fails(analysis):
        return {}
    if not analysis.partial and not drop.exact_drop(analysis.plan, analysis.drop.differences).confirmed:
        return {}
    # A row that has been started is finished. Its errors count as samples, or they could go on for ever.
    group = max(fallen, key=lambda group: group.now.results.size)
    before = analysis.fallen_steadily[group].results.tally().of
    enough = next(n for n in integers(1) if drop.chance_of_steady_fall(before, n) <= analysis.steady_level)
    results = group.now.results
    more = enough - results.tally().of
    return {group.ids[0]: more} if results.errored <= enough else {}


def _next_round(analysis: Analysis) -> Needs:
    # A shard cannot tell whether the whole suite is borderline.
    if analysis.partial or not analysis.tested or _already_fails(analysis):
        return {}
    reached = analysis.reached(even=False)
    if reached == analysis.looks[-1] or analysis.drop.greatest >= CONCLUSIVE:
        return {}
    so_far = analysis.drop
    if not reached.even and analysis.look.samples < reached.samples:
        so_far = drop.noisy_drop(analysis.plan, drop.differences(analysis.tested, reached))
    # A drop that would be confirmed as it stands is never left at a look that was not the last.
    if so_far.greatest < -reached.reach and not analysis.drop.confirmed:
        return {}
    following = analysis.looks[analysis.looks.index(reached) + 1]
    return _each((group, following.of(group) - group.now.results.taken) for group in analysis.tested)


def _already_fails(analysis: Analysis) -> bool:
    """By a rule that more samples cannot turn."""
    if analysis.too_many_regressed or analysis.failed_must_pass:
        return True
    return not analysis.partial and any(value < floor - ROUNDING for _, _, floor, value in analysis.floors)


def _is_certain(analysis: Analysis) -> bool:
    if _already_fails(analysis):
        return True
    # Rows within an allowance leave the suite test once they are confirmed, which may yet clear it.
    return (
        not analysis.partial and not analysis.policy.max_regressions and analysis.drop.greatest >= CONCLUSIVE
    )
