"""Rules on whether there is enough to give any verdict."""

from collections.abc import Iterator

from evalkit.gate.analysis import Analysis
from evalkit.gate.groups import Group
from evalkit.gate.permutation import ROUNDING
from evalkit.gate.rules.wording import names, share
from evalkit.runs.records import Plan
from evalkit.runs.summary import Rule, Verdict
from evalkit.text import counted

_MEND_ERRORS = "Mend the cause of the errors and run it again."


def planned_and_scored(analysis: Analysis) -> tuple[int, int]:
    planned = scored = 0
    for group in analysis.groups:
        planned += max(analysis.planned(group), analysis.taken(group)) * len(group.ids)
        scored += len(analysis.reported(group, "score")) * len(group.ids)
    return planned, scored


def incomplete(run: Plan, analysis: Analysis) -> Rule | None:
    planned, scored = planned_and_scored(analysis)
    progress = f"{scored:,} of {planned:,} scored"
    rows, total = len(analysis.suite.rows), analysis.plan.total_rows
    if run.state != "complete":
        return Rule("complete", "error", f"The run did not finish: {progress}. {run.stopped}".strip())
    if not analysis.partial and not rows:
        return Rule("complete", "error", "The suite has no rows.")
    if not analysis.partial and rows < total:
        return Rule(
            "complete", "error", f"Only {rows:,} of the suite's {counted(total, 'row')} are in the run."
        )
    if any(analysis.taken(group) < analysis.planned(group) for group in analysis.groups):
        return Rule("complete", "error", f"Planned samples are missing: {progress}.", "Run it again.")
    return None


def evidence_rules(analysis: Analysis) -> Iterator[Rule]:
    """On the samples that were taken. Re-runs of single rows are left to `unsettled`."""
    taken = scored = crashed = everything = 0
    for group in analysis.groups:
        results, rows = group.now.results, len(group.ids)
        taken += results.taken * rows
        scored += len(results.passes) * rows
        crashed += results.crashed * rows
        everything += (results.size - results.errored) * rows
    if not taken:
        return
    always_crashed = 0 < crashed == everything
    if always_crashed:
        message = f"The agent crashed on every sample ({crashed:,} of {crashed:,})."
        verdict: Verdict = "skipped" if analysis.partial else "error"  # it may run in the other shards
        yield Rule("agent_runs", verdict, message, "Mend the agent and run it again.")
    limit = analysis.policy.max_error_rate
    # A shard has too many errors only when they are too many for the whole suite.
    whole = taken * analysis.plan.total_rows / len(analysis.suite.rows) if analysis.partial else taken
    progress = f"{scored:,} of {taken:,} scored"
    unscored = [name for group in analysis.groups if is_unscored(analysis, group) for name in group.ids]
    if taken - scored > limit * whole + ROUNDING:
        message = f"Too many samples errored: {progress}, and at most {share(limit)} may error."
        yield Rule("max_error_rate", "error", message, _MEND_ERRORS)
    elif unscored:
        message = f"{counted(len(unscored), 'row')} had no scored sample ({names(unscored)}): {progress}."
        yield Rule("max_error_rate", "error", message, _MEND_ERRORS)
    elif not always_crashed:
        yield Rule("max_error_rate", "pass", f"{progress}.")


def is_unscored(analysis: Analysis, group: Group) -> bool:
    return bool(analysis.taken(group)) and not analysis.reported(group, "score")


def unsettled(analysis: Analysis) -> list[Group]:
    """Rows that look broken, and whose re-runs errored or were never made."""
    return analysis.found("stuck", "open") if analysis.plan.repeatable else analysis.found("stuck")


def unsettled_rule(groups: list[Group]) -> Rule:
    rows = [name for group in groups for name in group.ids]
    cause = "errored" if all(group.now.results.errored for group in groups) else "are missing"
    message = f"{counted(len(rows), 'row')} may have broken, but the re-runs {cause}: {names(rows)}."
    return Rule("complete", "error", message, "Run it again.")


def baseline_rule(analysis: Analysis) -> Iterator[Rule]:
    if not analysis.policy.require_baseline:
        return
    if analysis.plan.baseline_policy:
        yield Rule("require_baseline", "pass", "There is a baseline.")
    else:
        remedy = "Run the suite on the base branch first, or name a run with --baseline."
        yield Rule("require_baseline", "error", "There is no baseline, and the gate requires one.", remedy)
