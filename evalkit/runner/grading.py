"""Runs a sample's assertions and scores it."""

import asyncio
from functools import cache

from evalkit.assertions.base import PASSED, Assertion, AwaitedCheck, Case, Check, Finding
from evalkit.errors import EvalkitError, Undecided
from evalkit.runs.records import Result, Status
from evalkit.text import preview

MAX_MESSAGE = 4000
Results = list[Result | None]  # in the order of the assertions; None: not checked yet


def check_at_once(assertions: tuple[Assertion, ...], case: Case) -> Results:
    results: Results = []
    for assertion in assertions:
        result = None
        if isinstance(assertion, Check):
            try:
                result = _result(assertion, assertion.check(case))
            except Exception as error:
                result = _undecided(assertion, error)
        results.append(result)
    return results


async def check_the_rest(assertions: tuple[Assertion, ...], results: Results, case: Case) -> None:
    """Scorers, then model-graded prerequisites, then the other model-graded checks."""

    async def decide(position: int, check: AwaitedCheck) -> None:
        try:
            results[position] = _result(check, await check.check(case))
        except Exception as error:
            results[position] = _undecided(check, error)

    stages: tuple[list[tuple[int, AwaitedCheck]], ...] = ([], [], [])
    for position, check in enumerate(assertions):
        if isinstance(check, AwaitedCheck):
            stages[0 if not check.model_calls else 1 if check.prerequisite else 2].append((position, check))
    for stage in stages:
        if stage is not stages[0] and _prerequisite_failed(assertions, results):
            for position, check in stage:
                results[position] = Result(check.name or check.key, "skipped")
        elif len(stage) == 1:
            await decide(*stage[0])
        elif stage:
            async with asyncio.TaskGroup() as group:
                for position, check in stage:
                    group.create_task(decide(position, check))


def score(assertions: tuple[Assertion, ...], results: Results) -> tuple[Status, float | None]:
    total = weights = 0.0
    failed = undecided = False
    for assertion, result in zip(assertions, results, strict=True):
        if result is None:
            continue
        if result.status == "failed":
            if assertion.prerequisite:
                return "failed", 0.0
            failed = True
        elif result.status == "errored":
            undecided = True
        if not assertion.prerequisite:
            weights += assertion.weight
            total += assertion.weight * (result.score or 0)
    if undecided and not failed:
        return "errored", None
    return "failed" if failed else "passed", total / weights if weights else float(not failed)


def _prerequisite_failed(assertions: tuple[Assertion, ...], results: Results) -> bool:
    return any(
        a.prerequisite and r and r.status == "failed" for a, r in zip(assertions, results, strict=True)
    )


@cache
def _plain_pass(name: str) -> Result:
    return Result(name, "passed", 1.0)


def _result(assertion: Assertion, finding: Finding) -> Result:
    name = assertion.name or assertion.key
    if finding is PASSED and not assertion.negate:
        return _plain_pass(name)
    passed, message = finding.passed, finding.message
    value = float(passed) if finding.score is None else finding.score
    if assertion.negate:
        passed, value = not passed, 1 - value
        message = f"Expected the opposite, but the answer {assertion.describe()}."
    if passed:
        return Result(name, "passed", value, "", finding.reasoning)
    return Result(name, "failed", value, preview(message, MAX_MESSAGE), finding.reasoning)


def _undecided(assertion: Assertion, error: Exception) -> Result:
    """An exception that no check foresaw costs one result, never the run, and is never a pass."""
    if isinstance(error, EvalkitError):
        raise error
    cause = str(error) if isinstance(error, Undecided) else f"{type(error).__name__}: {error}"
    return Result(assertion.name or assertion.key, "errored", message=preview(cause, MAX_MESSAGE))
