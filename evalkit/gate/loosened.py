"""The ways in which this spec's gate is easier to pass than the baseline's."""

from collections.abc import Iterator
from math import inf

from evalkit.gate.groups import WHOLE_SUITE, accepted_now
from evalkit.gate.rules.wording import names
from evalkit.runs.records import SuitePlan

# A smaller false_alarm_rate asks for more evidence before the gate fails.
_STRICTER_WHEN_HIGHER = ("min_score", "min_pass_rate", "false_alarm_rate")
_STRICTER_WHEN_LOWER = (
    "max_regressions",
    "max_drop",
    "max_cost_increase",
    "max_latency_increase",
    "max_error_rate",
)
_AUTO_IS_WORTH = 2.5  # samples a row


def loosened(plan: SuitePlan) -> Iterator[str]:
    was, now = plan.baseline_policy, plan.policy
    if was is None:
        return
    for key in (*_STRICTER_WHEN_HIGHER, *_STRICTER_WHEN_LOWER):
        old, new = getattr(was, key), getattr(now, key)
        sign = 1 if key in _STRICTER_WHEN_HIGHER else -1
        if old is not None and (-inf if new is None else sign * new) < sign * old:
            yield f"{key} was removed" if new is None else f"{key} went from {old:g} to {new:g}"
    if dropped := [tag for tag in was.must_pass if tag not in now.must_pass]:
        yield f"must_pass no longer has {names(dropped)}"
    if plan.untagged:
        yield f"the must_pass tag was taken off {names(plan.untagged)}"
    if was.require_baseline and not now.require_baseline:
        yield "require_baseline was turned off"
    if accepted := accepted_now(plan):
        extent = "the whole suite" if WHOLE_SUITE in accepted else names(list(accepted))
        yield f"it accepts a change to {extent}"
    if plan.baseline_samples is not None:
        old, new = (_AUTO_IS_WORTH if n == "auto" else n for n in (plan.baseline_samples, plan.samples))
        if new < old:
            yield f"samples went from {plan.baseline_samples} to {plan.samples}"
