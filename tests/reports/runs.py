"""Run folders made from scripted answers, with the real gate deciding the samples and the verdict."""

from dataclasses import dataclass, field

import msgspec

from evalkit.gate.schedule import wanted
from evalkit.gate.verdict import summarize
from evalkit.response import Response
from evalkit.runs import run as files
from evalkit.runs.records import FORMAT, Plan, Result, RowRecord, RunInfo, Sample, Spend, SuitePlan
from evalkit.runs.run import Run
from evalkit.spec.sections import GatePolicy

BASE = RunInfo(id="base-run", created="2031-04-05T09:00:00Z", commit="1a2b3c4d" * 5, branch="main")
HEAD = RunInfo(id="head-run", created="2031-04-05T12:30:00Z", commit="9f8e7d6c" * 5, branch="shorter-prompt")


def good(output="Not without a receipt.", check="contains", **response):
    return {
        "status": "passed",
        "score": 1.0,
        "response": Response(output=output, **response),
        "results": [Result(check, "passed", 1.0)],
    }


def bad(output="Of course!", check="contains", message='expected "receipt"', reasoning="", **response):
    return {
        "status": "failed",
        "score": 0.0,
        "response": Response(output=output, **response),
        "results": [Result(check, "failed", 0.0, message, reasoning)],
    }


def undecided(message="the judge answered 503", check="judge"):
    return {
        "status": "errored",
        "response": Response(output="Perhaps."),
        "results": [Result(check, "errored", None, message)],
    }


def crash(error="KeyError: 'policy'"):
    return {"status": "failed", "score": 0.0, "error": error}


@dataclass
class Row:
    """`now` and `before` are answers, taken in turn."""

    id: str
    now: list = field(default_factory=lambda: [good()])
    before: list | None = None
    input: object = "Can I have a refund?"
    tags: list = field(default_factory=list)


def steady(count, prefix="steady"):
    return [Row(f"{prefix}-{number}", before=[good()]) for number in range(count)]


def broken(id="refund", **options):
    return Row(id, **{"now": [bad()], "before": [good()], **options})


def suite(rows, name="support", gate=None, **options):
    compared = any(row.before for row in rows)
    defaults = {
        "spec": "evals/support.eval.yaml",
        "dataset": "evals/support.jsonl",
        "samples": 3,
        "baseline_policy": GatePolicy() if compared else None,
        "baseline_samples": 3 if compared else None,
        "as_baseline": not compared,
    }
    policy = GatePolicy(**gate or {})
    plan = SuitePlan(name=name, policy=policy, total_rows=len(rows), spec_digest="d", **defaults | options)
    return plan, {row.id: row for row in rows}


def make_run(folder, *suites, **options):
    compared = any(plan.baseline_policy for plan, _ in suites)
    options = {"info": HEAD, "state": "complete", "baseline": BASE if compared else None, **options}
    plan = Plan(format=FORMAT, evalkit="0", suites=[plan for plan, _ in suites], **options)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / files.PLAN).write_bytes(msgspec.json.encode(plan))
    _write(folder / files.ROWS, (record for each in suites for record in _records(*each)))
    _write(folder / files.BASELINE, (sample for each in suites for sample in _baseline(*each)))
    _write(folder / files.SAMPLES, [])
    run = Run.open(folder)
    with (folder / files.SAMPLES).open("wb") as file:
        for evidence, (_, rows) in zip(run.suites.values(), suites, strict=True):
            while not (plan.dry_run or evidence.plan.skipped) and (wants := wanted(evidence, plan.shard)):
                for want in wants:
                    sample = _sample(evidence.plan, want.row, rows[want.row].now, want.index, want.purpose)
                    run.add(evidence, sample, file.tell())
                    file.write(msgspec.json.encode(sample) + b"\n")
    (folder / files.SUMMARY).write_bytes(msgspec.json.encode(summarize(plan, run.suites.values())))
    return Run.open(folder)


def _records(plan, rows):
    for line, row in enumerate(rows.values(), 1):
        where = {"suite": plan.name, "variant": plan.variant, "id": row.id, "line": line}
        yield RowRecord(**where, input=row.input, tags=row.tags, question="q", checks="c")


def _baseline(plan, rows):
    for row in rows.values():
        for index in range(plan.baseline_samples if row.before else 0):
            yield _sample(plan, row.id, row.before, index, "planned")


def _sample(plan, row, answers, index, purpose):
    answer = answers[index % len(answers)]
    response = answer.get("response")
    spend = Spend(agent_calls=1, agent_usd=response and response.cost_usd)
    return Sample(
        suite=plan.name, variant=plan.variant, row=row, index=index, purpose=purpose, spend=spend, **answer
    )


def _write(path, records):
    with path.open("wb") as file:
        file.writelines(msgspec.json.encode(record) + b"\n" for record in records)
