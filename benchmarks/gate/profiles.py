"""The agents that the gate is tried on, and what a pull request does to them."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.gate.agents import Agent, Flaky, Judged, ManyChecks, Steady

UNCHANGED = "unchanged"
BREAKS = "one row from 90–100% to 0"
Change = Callable[[Any, Random], Agent]


@dataclass
class Profile:
    name: str
    agent: Callable[[], Agent]
    changes: dict[str, Change]  # besides none at all; with several suites, they hit the first
    gates: tuple[str, ...] = ("Default", "Auto", "Pooled")
    suites: int = 1
    harmless: Change = lambda agent, random: agent


def one_row_falls(agent: Flaky, random: Random, at_least: float = 0.9, to: float = 0.0) -> Agent:
    rows = list(agent.rows)
    rows[random.choice([row for row, rate in enumerate(rows) if rate >= at_least])] = to
    return Flaky(rows)


def all_worse(share: float) -> Change:
    return lambda agent, random: type(agent)([rate * (1 - share) for rate in agent.rows])


def one_check_breaks(agent: ManyChecks, random: Random) -> Agent:
    """In a row that already fails another, so that its pass rate shows nothing."""
    rows = [list(row) for row in agent.rows]
    row = random.choice([row for row in rows if min(row) == 0 and max(row) >= 0.9])
    row[random.choice([check for check, rate in enumerate(row) if rate >= 0.9])] = 0
    return ManyChecks(rows)


def reworded(agent: Steady, random: Random, share: float, worse: float = 0.0) -> Agent:
    """The other rows get the baseline's own cached verdicts."""
    rows = [(quality - worse, 1) if random.random() < share else (quality, 0) for quality, _ in agent.rows]
    return Steady(rows, dict(agent.verdicts))


def real(trials: Path) -> Iterator[Profile]:
    systems = {
        (each["set"], each["system"]): each for each in map(json.loads, trials.read_text().splitlines())
    }

    def recorded(key: tuple[str, str]) -> Callable[[], Agent]:
        return partial(Flaky, [passes / systems[key]["trials"] for passes in systems[key]["passes"][:200]])

    main = {
        ("tau-bench-airline", "gpt-4o"): ("tau-bench airline, GPT-4o, 50 rows", 0.1),
        ("cruxeval-output-T0.8", "gpt-4-0613+cot"): ("CRUXEval T0.8, GPT-4 with reasoning, 200 rows", 0.05),
    }
    for key, (name, share) in main.items():
        changes: dict[str, Change] = {
            BREAKS: one_row_falls,
            "one row from 100% to 20%": partial(one_row_falls, at_least=1, to=0.2),
            f"every row {share:.0%} worse": all_worse(share),
        }
        yield Profile(name, recorded(key), changes, ("Default", "Auto", "Pooled", "Shards"))
    for key in systems:
        if key not in main:
            name = f"CRUXEval {key[0].rpartition('-')[2]}, {key[1]}, 200 rows"
            yield Profile(name, recorded(key), {}, ("Default", "Auto"))


def synthetic() -> Iterator[Profile]:
    random = Random(0)
    means = [random.uniform(0.55, 0.95) for _ in range(50)]
    yield Profile(
        "Continuous judge scores, 50 rows", partial(Judged, means), {"every score 5% lower": all_worse(0.05)}
    )
    # Pooling adds nothing here: a cached verdict is one draw.
    yield Profile(
        "Steady agent, noisy cached judge, 50 rows, every answer reworded",
        partial(Steady, [(mean, 0) for mean in means]),
        {"only half reworded, and unchanged": partial(reworded, share=0.5)}
        | {"every score 0.05 lower": partial(reworded, share=1, worse=0.05)},
        ("Default", "Auto"),
        harmless=partial(reworded, share=1),
    )
    mixed = [random.choice((0, 0.2, 0.5, 0.8, 0.9, 0.95, 1, 1)) for _ in range(50)]
    yield Profile("Five suites of 50 mixed rows", partial(Flaky, mixed), {BREAKS: one_row_falls}, suites=5)
    checks = [[random.choice((0, 0.5, 0.8, 0.9, 0.95, *[1] * 5)) for _ in range(5)] for _ in range(50)]
    changes: dict[str, Change] = {"one assertion of a failing row from 90–100% to 0": one_check_breaks}
    yield Profile("Five assertions, 50 mixed rows", partial(ManyChecks, checks), changes)

    for size in (5, 50, 1000, 10_000):
        for rate in (0.9, 0.5, 0.1):
            # The largest suites take long to simulate, so they get fewer gates.
            gates = ("Default", "Auto", "Pooled")[
                : 3 if size <= 50 else 2 if size <= 1000 or rate == 0.9 else 1
            ]
            changes = {BREAKS: one_row_falls} if rate == 0.9 else {}
            yield Profile(
                f"All rows at {rate:.0%}, {size:,} rows", partial(Flaky, [rate] * size), changes, gates
            )
