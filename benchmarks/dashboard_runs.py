"""Run folders of a simulated agent, written and judged by evalkit's own code, for any date and branch."""

import random
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from evalkit import __version__
from evalkit.gate.verdict import summarize
from evalkit.response import Response, Usage
from evalkit.runs.records import FORMAT, Plan, Result, RowRecord, RunInfo, Sample, Spend, SuitePlan
from evalkit.runs.run import Run
from evalkit.runs.writer import RunWriter
from evalkit.spec.sections import GatePolicy

TOPICS = ("refund", "delivery", "invoice", "warranty", "exchange", "voucher", "address", "subscription")


def row_id(number: int) -> str:
    return f"{TOPICS[number % len(TOPICS)]}-{number}"


def write_run(
    folder: Path,
    created: float,
    chance: Callable[[int], float],
    *,
    rows: int,
    samples: int = 3,
    branch: str = "main",
    suites: tuple[str, ...] = ("support",),
    effort: float = 1.0,
) -> Run:
    """`chance(row number)` is how often that row passes. `effort` scales cost and time."""
    draw = random.Random(folder.name)
    time = datetime.fromtimestamp(created, UTC).isoformat()
    info = RunInfo(id=folder.name, created=time, commit=draw.randbytes(20).hex(), branch=branch)
    plans = [
        SuitePlan(
            name=name,
            spec=f"evals/{name}.eval.yaml",
            dataset=f"evals/{name}.jsonl",
            policy=GatePolicy(min_pass_rate=0.7),
            samples=samples,
            total_rows=rows,
            spec_digest=name,
        )
        for name in suites
    ]
    plan = Plan(format=FORMAT, evalkit=__version__, info=info, state="running", suites=plans)
    with closing(RunWriter(folder, plan)) as writer:
        for suite in writer.run.suites.values():
            for number in range(rows):
                question = f"What can you tell me about the {TOPICS[number % len(TOPICS)]} of order {number}?"
                place = {"suite": suite.plan.name, "id": row_id(number), "line": number + 1}
                writer.add_row(suite, RowRecord(**place, input=question, question=str(number), checks="same"))
                for index in range(samples):
                    passes = draw.random() < chance(number)
                    writer.add_sample(suite, _sample(suite.plan.name, number, index, passes, effort, draw))
        writer.finish()
        writer.save_summary(summarize(plan, writer.run.suites.values()))
    return writer.run


def _sample(suite: str, row: int, index: int, passes: bool, effort: float, draw: random.Random) -> Sample:
    tokens = round(draw.uniform(500, 1300) * effort)
    response = Response(
        output=f"Order {row} is {'covered by' if passes else 'probably outside'} our policy.",
        usage=Usage(input_tokens=tokens, output_tokens=40),
        seconds=draw.lognormvariate(0.3, 0.4) * effort,
    )
    complaint = "" if passes else 'expected "covered", which the answer does not have'
    return Sample(
        suite=suite,
        row=row_id(row),
        index=index,
        purpose="planned",
        status="passed" if passes else "failed",
        score=1 if passes else 0.5,
        response=response,
        results=[
            Result("not_empty", "passed", 1),
            Result("contains", "passed" if passes else "failed", passes * 1, complaint),
        ],
        spend=Spend(agent_calls=1, agent_usd=tokens * 3e-6),
    )
