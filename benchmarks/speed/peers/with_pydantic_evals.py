"""The workload in pydantic-evals, with no progress bar and no report."""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from agent import answer
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import Evaluator, LLMJudge

settings = json.loads(Path("workload.json").read_text())
PATTERN = re.compile(r"\d+ working days")


@dataclass
class TextChecks(Evaluator):
    """One async evaluator for all three checks, which is its fastest form."""

    async def evaluate(self, ctx):
        return {
            "contains": ctx.expected_output.lower() in ctx.output.lower(),
            "not_contains": "sorry" not in ctx.output.lower(),
            "matches": bool(PATTERN.search(ctx.output)),
        }


def judge():
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(base_url=os.environ["JUDGE_URL"], api_key="none")
    model = OpenAIChatModel(settings["model"], provider=provider)
    return LLMJudge(rubric=settings["criteria"], model=model, include_input=True)


rows = map(json.loads, Path("rows.jsonl").read_text().splitlines())
cases = [Case(name=row["id"], inputs=row["input"], expected_output=row["expected"]) for row in rows]
dataset = Dataset(name="orders", cases=cases, evaluators=[judge() if settings["judged"] else TextChecks()])
report = dataset.evaluate_sync(
    answer, max_concurrency=settings["concurrency"], repeat=settings["samples"], progress=False
)
passed = sum(
    bool(case.assertions) and all(a.value for a in case.assertions.values()) for case in report.cases
)
Path("passed").write_text(str(passed))
