"""How many calls a real run would make, before re-runs and with nothing cached."""

from evalkit.assertions.base import AwaitedCheck
from evalkit.gate.schedule import wanted
from evalkit.runner.scheduler import Work
from evalkit.runs.records import Shard


def estimate_calls(work: Work, shard: Shard | None) -> None:
    job, evidence = work.job, work.evidence
    live = not job.suite.spec.agent.recorded

    def grading_calls(row_id: str) -> int:
        return sum(a.model_calls for a in job.assertions[row_id] if isinstance(a, AwaitedCheck))

    for want in wanted(evidence, shard):
        row = job.row_by_id[want.row]
        turns = row.user["max_turns"] if row.user else len(row.fields.get("turns") or [None])
        evidence.spend.agent_calls += turns * live
        evidence.spend.judge_calls += grading_calls(want.row) + (turns * live if row.user else 0)
    for name in evidence.plan.regraded:
        evidence.spend.judge_calls += grading_calls(name) * len(evidence.rows[name].baseline or ())
