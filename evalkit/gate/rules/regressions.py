"""The two rules that the promise covers."""

from collections.abc import Iterator

from evalkit.gate.analysis import Analysis
from evalkit.gate.groups import WHOLE_SUITE, Group, accepted_now, count
from evalkit.gate.rules.thresholds import FOR_THE_MERGE
from evalkit.gate.rules.wording import figures, gate_yaml, names, share
from evalkit.runs.records import Plan
from evalkit.runs.summary import Rule, SuiteSummary
from evalkit.text import counted, preview

_MOST_ROWS_TO_PASTE = 20


def regression_rules(run: Plan, analysis: Analysis, summary: SuiteSummary) -> Iterator[Rule]:
    if not analysis.compared:
        return
    if reason := accepted_now(analysis.plan).get(WHOLE_SUITE):
        for key in ("max_regressions", "max_drop"):
            yield Rule(key, "pass", f"Any change to the suite is accepted: {preview(reason)}")
        return
    # Rows that were not run again because the verdict was certain would fail the next run in their turn.
    culprits = analysis.found("confirmed", "open") if analysis.too_many_regressed else []
    yield _rows_rule(run, analysis, summary.regressions, culprits)
    if analysis.partial:
        yield Rule("max_drop", "skipped", FOR_THE_MERGE)
    elif analysis.drop.differences:
        yield _drop_rule(run, analysis, culprits)


def _rows_rule(run: Plan, analysis: Analysis, regressions: list[str], culprits: list[Group]) -> Rule:
    allowance = analysis.policy.max_regressions
    if not regressions:
        return Rule("max_regressions", "pass", "No row is confirmed worse.")
    message = f"{counted(len(regressions), 'row')} got worse: {names(regressions)}."
    if allowance:
        message += f" The gate allows {allowance:,}."
    if not culprits:
        return Rule("max_regressions", "pass", message)
    if others := count(culprits) - len(regressions):
        message += f" Another {others:,} may have too, but the verdict was already certain."
    rows = [name for group in culprits for name in group.ids]
    paste = _accept(run, rows if len(rows) <= _MOST_ROWS_TO_PASTE else [WHOLE_SUITE])
    return Rule("max_regressions", "fail", message, "Fix the agent, or accept the change in the spec.", paste)


def _drop_rule(run: Plan, analysis: Analysis, culprits: list[Group]) -> Rule:
    drop, tolerated = analysis.drop, analysis.policy.max_drop
    if not drop.confirmed:
        beyond = f" of more than {share(tolerated)}" if tolerated else ""
        return Rule("max_drop", "pass", f"No drop{beyond} in the pass rate or score is confirmed.")
    if 0 < count(culprits) <= _MOST_ROWS_TO_PASTE:
        named = set(culprits)
        if not analysis.drop_among([group for group in analysis.tested if group not in named]).confirmed:
            return Rule("max_drop", "skipped", "The suite's drop comes from the rows that got worse.")
    falls = [
        "{} fell from {} to {}".format(measure, *figures(measure, found.before, found.after))
        for measure, found in drop.differences.items()
        if measure in drop.confirmed
    ]
    rows = count(analysis.tested)
    message = f"Over {counted(rows, 'row')}, the {' and the '.join(falls)}."
    message += f" The gate allows a drop of {share(tolerated)}." if tolerated else " That is more than noise."
    if count(culprits) > _MOST_ROWS_TO_PASTE:
        return Rule("max_drop", "fail", message)  # the other rule's lines settle this one too
    remedy = "Fix the agent, or accept the change to the whole suite in the spec."
    return Rule("max_drop", "fail", message, remedy, _accept(run, [WHOLE_SUITE]))


def _accept(run: Plan, rows: list[str]) -> str:
    # Naming the baseline keeps this entry apart from one for the same row that has expired.
    since = f" since {(run.baseline.commit or '')[:7] or run.baseline.id}" if run.baseline else ""
    return gate_yaml({"accept": dict.fromkeys(rows, f"Intended change{since}")})
