"""Which runs may be a baseline, and which may count together as one."""

from msgspec import Struct

from evalkit.runs.records import Plan, Shard, SuiteKey, SuitePlan
from evalkit.runs.run import SUMMARY, Run, read_json
from evalkit.runs.summary import Rule


class _SuiteVerdict(Struct):
    rules: list[Rule]
    usd_per_sample: float | None = None
    median_seconds: float | None = None

    @property
    def errored(self) -> bool:
        """What only its own baseline lacked does not count, or no run could ever take that one's place."""
        excused = {
            "require_baseline": True,
            "max_cost_increase": self.usd_per_sample is not None,
            "max_latency_increase": self.median_seconds is not None,
        }
        return any(rule.verdict == "error" and not excused.get(rule.rule) for rule in self.rules)


class _Verdicts(Struct):
    """The summary without its rows, which may be many."""

    suites: list[_SuiteVerdict]


def usable_suites(run: Run) -> set[SuiteKey]:
    """Those that passed or failed on all their rows."""
    if run.plan.dry_run or run.plan.state != "complete":
        return set()
    verdicts = read_json(run.folder / SUMMARY, _Verdicts).suites
    return {
        suite.key
        for suite, outcome in zip(run.plan.suites, verdicts, strict=False)
        if not (outcome.errored or suite.error or suite.filtered or suite.skipped)
    }


def why_not_baseline(run: Run, shard: Shard | None = None) -> str | None:
    """`shard`: that of the run which it would be the baseline of."""
    plan = run.plan
    if plan.dry_run:
        return "it is a dry run"
    if plan.state != "complete":
        return "it was interrupted or stopped before its end"
    if plan.shard not in (None, shard):
        return "it is one shard of a run; join the shards with `evalkit merge`"
    if usable_suites(run):
        return None
    if any(suite.filtered for suite in plan.suites):
        return "it was filtered (--filter, --tag or --dataset)"
    return "its suites errored or were skipped"


def same_agent(first: Plan, first_suite: SuitePlan, second: Plan, second_suite: SuitePlan) -> bool:
    """The same spec, and the same commit or the same content of `paths`."""
    if (first_suite.spec_digest, first_suite.agent_digest) != (
        second_suite.spec_digest,
        second_suite.agent_digest,
    ):
        return False
    if first_suite.content_digest:
        return first_suite.content_digest == second_suite.content_digest
    one, other = first.info, second.info
    return one.commit == other.commit and not (one.dirty or other.dirty)
