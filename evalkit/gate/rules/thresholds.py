"""Plain thresholds, which need no baseline and stand outside the promise."""

from collections.abc import Iterator
from math import floor as round_down

from evalkit.gate.analysis import Analysis
from evalkit.gate.permutation import ROUNDING
from evalkit.gate.rules.wording import figures, gate_yaml, names
from evalkit.runs.summary import Rule, SuiteSummary
from evalkit.text import counted

FOR_THE_MERGE = "Left to the merge of all shards."


def floor_rules(analysis: Analysis) -> Iterator[Rule]:
    for key, measure, floor, value in analysis.floors:
        shown, limit = figures(measure, value, floor)
        if analysis.partial:
            yield Rule(key, "skipped", FOR_THE_MERGE)
        elif value < floor - ROUNDING:
            message = f"The {measure} is {shown}, below the floor of {limit}."
            yield Rule(key, "fail", message, f"Fix the failing rows, or lower {key}.")
        else:
            yield Rule(key, "pass", f"The {measure} is {shown}, and the floor is {limit}.")


def must_pass_rule(analysis: Analysis) -> Iterator[Rule]:
    tags = set(analysis.policy.must_pass)
    if not tags:
        return
    failed = analysis.failed_must_pass
    removed = [name for name, had in analysis.plan.removed.items() if not tags.isdisjoint(had)]
    if failed:
        message = f"{counted(len(failed), 'row')} that must pass failed: {names(failed)}."
        yield Rule("must_pass", "fail", message, "Fix the agent, so that every sample of these rows passes.")
    if removed:
        verb = "was" if len(removed) == 1 else "were"
        message = f"{counted(len(removed), 'row')} that must pass {verb} removed: {names(removed)}."
        yield Rule(
            "must_pass", "fail", message, "Put it back. To retire such a row, merge it without the tag first."
        )
    if not failed and not removed:
        yield Rule("must_pass", "pass", f"No row tagged {names(analysis.policy.must_pass)} failed.")


def needs_all_to_pass(analysis: Analysis) -> bool:
    """With nothing to compare and neither floor, nothing else could fail the run."""
    policy = analysis.policy
    if analysis.compared or policy.min_score is not None or policy.min_pass_rate is not None:
        return False
    return not (analysis.partial and analysis.plan.baseline_policy)  # another shard may have rows to compare


def all_pass_rule(summary: SuiteSummary) -> Rule:
    failed = sum([row.failed for row in summary.rows])
    # Low enough that a repeat of this run clears it.
    room = max(0.05, 1.5 * (summary.pass_rate_margin or 0))
    floor = max(0, round_down(((summary.pass_rate or 0) - room) * 100 + ROUNDING)) / 100
    paste = gate_yaml({"min_pass_rate": floor})
    reason = "With nothing to compare and no floor, every sample must pass"
    if not failed:
        return Rule("all_pass", "pass", f"{reason}, and none failed.", paste=paste)
    message = f"{reason}, and {failed:,} of {summary.scored:,} failed."
    return Rule("all_pass", "fail", message, "Fix the failing rows, or add a floor or a baseline.", paste)
