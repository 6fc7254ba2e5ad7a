"""The workload in deepeval: one shared HTTP client, fixed evaluation steps, no display and no cache."""

import asyncio
import json
import os
import re
from pathlib import Path

from agent import answer
from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.metrics import BaseMetric, GEval
from deepeval.test_case import LLMTestCase, SingleTurnParams

settings = json.loads(Path("workload.json").read_text())
PATTERN = re.compile(r"\d+ working days")


class TextChecks(BaseMetric):
    """One metric for all three checks, which is its fastest form."""

    def __init__(self):
        self.threshold = 1

    def measure(self, test_case, *args, **kwargs):
        output = test_case.actual_output
        checks = (
            test_case.expected_output.lower() in output.lower(),
            "sorry" not in output.lower(),
            bool(PATTERN.search(output)),
        )
        self.score, self.success = sum(checks) / 3, all(checks)
        return self.score

    async def a_measure(self, test_case, *args, **kwargs):
        return self.measure(test_case)

    def is_successful(self):
        return self.success

    @property
    def __name__(self):
        return "text"


def judge():
    from deepeval.models import OpenAIModel
    from openai import DefaultAsyncHttpxClient

    model = OpenAIModel(
        settings["model"], "none", os.environ["JUDGE_URL"], async_http_client=DefaultAsyncHttpxClient()
    )
    return GEval(
        name="judge",
        evaluation_steps=[settings["criteria"]],
        evaluation_params=[SingleTurnParams.INPUT, SingleTurnParams.ACTUAL_OUTPUT],
        model=model,
    )


async def answer_all(rows):
    slots = asyncio.Semaphore(settings["concurrency"])

    async def case(row):
        async with slots:
            output = await answer(row["input"])
        return LLMTestCase(input=row["input"], actual_output=output, expected_output=row["expected"])

    return await asyncio.gather(*map(case, rows * settings["samples"]))


rows = list(map(json.loads, Path("rows.jsonl").read_text().splitlines()))
result = evaluate(
    asyncio.run(answer_all(rows)),
    [judge() if settings["judged"] else TextChecks()],
    async_config=AsyncConfig(max_concurrent=settings["concurrency"]),
    display_config=DisplayConfig(show_indicator=False, print_results=False, inspect_after_run=False),
    cache_config=CacheConfig(write_cache=False),
)
Path("passed").write_text(str(sum(test.success for test in result.test_results)))
