"""Stands in for the runner: asks the product's own `wanted` until it is content, then its `summarize`."""

from random import Random
from typing import Literal

from benchmarks.gate.agents import Agent
from evalkit.gate.evidence import RowEvidence, SuiteEvidence
from evalkit.gate.schedule import wanted
from evalkit.gate.verdict import summarize
from evalkit.runs.records import FORMAT, Plan, RowRecord, RunInfo, Shard, SuitePlan
from evalkit.runs.summary import Summary
from evalkit.spec.sections import GatePolicy

Samples = int | Literal["auto"]


def new_suite(rows: int, samples: Samples) -> SuiteEvidence:
    """A run on the base branch, before its first sample. A row's id is its position."""
    plan = SuitePlan(
        name="suite",
        spec="suite.eval.yaml",
        dataset="suite.jsonl",
        policy=GatePolicy(),
        samples=samples,
        as_baseline=True,
        total_rows=rows,
        spec_digest="",
    )
    records = (RowRecord(suite=plan.name, id=str(row), question="", checks="") for row in range(rows))
    return SuiteEvidence(plan, {record.id: RowEvidence(record, []) for record in records})


def drive(suite: SuiteEvidence, agent: Agent, random: Random, shard: Shard | None = None) -> None:
    rows, sample = suite.rows, agent.sample
    while wants := wanted(suite, shard):
        for want in wants:
            rows[want.row].current.append(sample(random, int(want.row), want.index, want.purpose))
        suite.spend.agent_calls += len(wants)


def with_baseline(agent: Agent, random: Random, samples: Samples = 3, runs: int = 1) -> SuiteEvidence:
    """A pull request's run before its first sample, against so many pooled runs of `agent`."""
    suite = new_suite(len(agent.rows), samples)
    for _ in range(runs):
        drive(suite, agent, random)
        for row in suite.rows.values():
            row.baseline = (row.baseline or []) + row.current
        start_again(suite)
        suite.plan.same_as_baseline = True
        suite.plan.policy = GatePolicy(accept={"*": "Pooling adds samples, and needs no verdict"})
    plan = suite.plan
    plan.policy, plan.baseline_policy, plan.baseline_samples = GatePolicy(), GatePolicy(), samples
    plan.as_baseline = plan.same_as_baseline = False
    return suite


def start_again(suite: SuiteEvidence) -> None:
    """For another pull request against the same baseline."""
    suite.spend.agent_calls = 0
    for row in suite.rows.values():
        row.current, row.digested_current = [], None


def verdict(*suites: SuiteEvidence) -> Summary:
    info = RunInfo(id="simulated", created="2027-01-01T00:00:00Z")
    plans = [suite.plan for suite in suites]
    return summarize(Plan(format=FORMAT, evalkit="", info=info, state="complete", suites=plans), suites)
