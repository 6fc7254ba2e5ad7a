"""Puts each labelled item to the judge, exactly as a run would."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, NoReturn

from evalkit.assertions.base import Case, Services
from evalkit.assertions.graded.base import Graded
from evalkit.assertions.graded.references import PreferredTo
from evalkit.calibration.labelled import Item, Labelled
from evalkit.errors import EvalkitError, Problems, Undecided
from evalkit.llm.limiter import MOST_CALLS
from evalkit.llm.models import Models
from evalkit.llm.prices import Prices
from evalkit.runs.records import Spend
from evalkit.spec.entries import Entry
from evalkit.spec.scalars import sentence
from evalkit.spec.suite import Suite
from evalkit.spec.templates import scope

_WINNERS: dict[float | str, str] = {1.0: "A", 0.5: "tie", 0.0: "B"}


class Opinion(NamedTuple):
    verdict: str | None  # in the labels' terms; None: the judge gave none
    score: float | None
    reasoning: str  # or why it gave none


@dataclass(frozen=True)
class Judged:
    item: Item
    assertion: Graded
    opinions: list[Opinion]  # of a pair: in the file's order, then swapped


def bind_items(labelled: Labelled, suite: Suite, entry: Entry) -> list[tuple[Item, Graded]]:
    """Raises Problems before any call is paid for."""
    bound, problems = [], []
    for item in labelled.items:
        try:
            if item.rival is None:
                assertion = entry.constant or entry.build(scope(item.row, None))
                assertion.validate(item.row, suite)
            else:
                assertion = entry.constant or entry.build({"expected": "-", **scope(item.row, None)})
            assert isinstance(assertion, Graded)
            bound.append((item, assertion))
        except ValueError as error:
            problems.append(f"{labelled.shown_path}:{item.row.line}: {entry.name}: {sentence(error)}")
    if problems:
        raise Problems(problems)
    return bound


async def judge_all(
    bound: list[tuple[Item, Graded]],
    suite: Suite,
    models: Models,
    prices: Prices,
    spend: Spend,
    progress: Callable[[int], None],
) -> list[Judged]:
    services = Services(suite, models, prices, _no_python)
    models.require(bound[0][1].grader(suite), suite.shown_path)
    waiting, judged = enumerate(bound), dict[int, Judged]()

    async def work() -> None:
        for position, (item, assertion) in waiting:
            case = Case(item.response, item.row, None, 0, spend, services)
            judged[position] = Judged(item, assertion, await _opinions(item, assertion, case))
            progress(len(judged))

    try:
        async with asyncio.TaskGroup() as workers:
            for _ in range(MOST_CALLS):
                workers.create_task(work())
    except* EvalkitError as stopped:
        raise stopped.exceptions[0] from None
    finally:
        await models.close()
    return [judged[position] for position in sorted(judged)]


async def _opinions(item: Item, assertion: Graded, case: Case) -> list[Opinion]:
    if item.rival is None:
        return [await _on_answer(assertion, case)]
    assert isinstance(assertion, PreferredTo)
    return [await _on_pair(assertion, case, item.rival, first) for first in (True, False)]


async def _on_answer(assertion: Graded, case: Case) -> Opinion:
    try:
        finding = await assertion.check(case)
    except Undecided as error:
        return Opinion(None, None, str(error))
    return Opinion("pass" if finding.passed != assertion.negate else "fail", finding.score, finding.reasoning)


async def _on_pair(assertion: PreferredTo, case: Case, rival: str, answer_first: bool) -> Opinion:
    try:
        verdict = await assertion.against(case, rival, answer_first)
    except Undecided as error:
        return Opinion(None, None, str(error))
    return Opinion(_WINNERS[verdict.value], None, verdict.reasoning)


def _no_python(entry: str, arguments: list[Any]) -> NoReturn:
    raise AssertionError("model-graded assertions call no Python function")
