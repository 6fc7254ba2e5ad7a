"""How one suite spends its share of the run's false-alarm budget."""

from evalkit.runs.records import SuitePlan

ROW_TESTS = 0.4
SUITE_TEST = 0.6
# A suite with no noise at all takes this part in place of the suite test's.
STEADY_TEST = 0.05


def of_suite(plan: SuitePlan) -> float:
    return plan.policy.false_alarm_rate * plan.budget_share


def of_row(plan: SuitePlan) -> float:
    """The same in every shard, and in their merge."""
    return ROW_TESTS * of_suite(plan) / max(1, plan.total_rows)
