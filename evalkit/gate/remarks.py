"""What a reviewer should know besides the verdict. Warnings stand beside it, and notes further down."""

from collections import Counter
from collections.abc import Iterator

from evalkit.gate.analysis import Analysis
from evalkit.gate.groups import WHOLE_SUITE, accepted_now, count
from evalkit.gate.loosened import loosened
from evalkit.gate.rules.wording import names
from evalkit.runs.records import Plan
from evalkit.text import counted, preview


def warnings(run: Plan, analysis: Analysis) -> Iterator[str]:
    plan, rows = analysis.plan, analysis.suite.rows
    if not analysis.compared and not (analysis.partial and plan.baseline_policy):
        lacks = "none of these rows" if plan.baseline_policy else "no usable result for this suite"
        cause = (
            f"the baseline has {lacks}" if run.baseline or plan.baseline_policy else "there is no baseline"
        )
        checked = "Only the floor was checked." if analysis.floors else "Every sample must pass."
        yield f"Nothing to compare: {cause}. {checked}"
    if run.shard and analysis.partial:
        yield (
            f"Partial result: shard {run.shard.index} of {run.shard.count}, with {len(rows):,} of "
            f"{counted(plan.total_rows, 'row')}. Merge the shards for the verdict."
        )
    if changes := list(loosened(plan)):
        yield f"The gate was loosened: {'; '.join(changes)}."
    failing = count([g for g in analysis.groups if not g.before and not all(g.now.results.series[None])])
    if failing and plan.removed and analysis.compared:
        yield (
            f"{counted(failing, 'added row')} failed, and the suite lost {counted(len(plan.removed), 'row')}."
            " A row whose identity changed is not compared, so a regression in it does not block."
        )
    yield from _limits_of_the_promise(analysis)
    if analysis.partial or plan.filtered:
        return
    known = {WHOLE_SUITE, *plan.removed}
    if unknown := [name for name in accepted_now(plan) if name not in rows and name not in known]:
        yield f"accept names no row of this suite: {names(unknown)}."
    if plan.policy.must_pass:
        used = {tag for row in rows.values() for tag in row.record.tags}
        if unused := [tag for tag in plan.policy.must_pass if tag not in used]:
            yield f"must_pass checks nothing for {names(unused)}: no row has that tag."


def _limits_of_the_promise(analysis: Analysis) -> Iterator[str]:
    plan, void = analysis.plan, "The promise on false alarms does not apply."
    if any(map(analysis.on_trust, analysis.compared)):
        yield f"With one sample a row, any pass that became a fail is a regression. {void}"
    elif lone := count([g for g, before in analysis.compared.items() if before.results.tally().of == 1]):
        yield f"The baseline has only one sample of {counted(lone, 'row')}. {void}"
    if not plan.repeatable and (suspects := count(analysis.found("open", "suspect"))):
        yield f"{counted(suspects, 'row')} may be worse, but cannot be run again to find out."


def notes(analysis: Analysis) -> Iterator[str]:
    plan, rows = analysis.plan, analysis.suite.rows
    sides = [side for group in analysis.groups for side in (group.before, group.now) if side]
    seen = {passed for results in {side.results for side in sides} for passed in results.series[None]}
    if seen == {True} and not analysis.partial:
        yield "Every row has always passed, so this suite may measure nothing. Add harder rows."
    if seen == {False} and not analysis.partial:
        yield "Every row has always failed, so this suite may measure nothing. Check its assertions."
    idle = Counter(name for row in rows.values() if row.record.cannot_fail for name in row.record.cannot_fail)
    for name, times in idle.items():
        yield f"The check {preview(name, 60)} can never fail on {counted(times, 'row')}. It measures nothing."
    active = accepted_now(plan)
    if expired := [name for name in plan.policy.accept if name not in active]:
        yield f"The baseline already has the accept entry for {names(expired)}, so it has expired. Delete it."
