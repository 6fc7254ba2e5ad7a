"""Counts how often each gate blocks a profile's pull requests."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from benchmarks.gate import simple
from benchmarks.gate.agents import Agent
from benchmarks.gate.profiles import UNCHANGED, Change, Profile
from benchmarks.gate.simulate import Samples, drive, start_again, verdict, with_baseline
from evalkit.gate.evidence import SuiteEvidence
from evalkit.runs.records import Shard

UNLUCKY = 0.2


class Gate(NamedTuple):
    samples: Samples = 3
    pooled_runs: int = 1
    shards: int = 1


GATES = {"Default": Gate(), "Auto": Gate("auto"), "Pooled": Gate(pooled_runs=4), "Shards": Gate(shards=4)}


class Main:
    """One baseline, and pull requests against it."""

    def __init__(self, profile: Profile, gate: Gate, random: Random) -> None:
        self._profile, self._shards, self._random = profile, gate.shards, random
        self._agents: list[Agent] = [profile.agent() for _ in range(profile.suites)]
        self.suites = [with_baseline(agent, random, gate.samples, gate.pooled_runs) for agent in self._agents]

    def blocks(self, change: Change) -> bool:
        """Runs one pull request, which changes the first suite. Its samples stay in `suites`."""
        for number, (agent, suite) in enumerate(zip(self._agents, self.suites, strict=True)):
            start_again(suite)
            suite.plan.budget_share = 1 / len(self.suites)
            changed = (self._profile.harmless if number else change)(agent, self._random)
            for index in range(self._shards):
                rows = dict(list(suite.rows.items())[index :: self._shards])
                part = SuiteEvidence(suite.plan, rows, suite.spend)
                drive(part, changed, self._random, Shard(index + 1, self._shards))
        return verdict(*self.suites).verdict != "pass"


@dataclass
class Cells:
    """Sums over pull requests, by change and gate."""

    blocked: Counter[tuple[str, str]] = field(default_factory=Counter)
    calls_a_row: Counter[tuple[str, str]] = field(default_factory=Counter)


def measure(profile: Profile, pull_requests: int) -> Cells:
    cells = Cells()
    rows = len(profile.agent().rows) * profile.suites
    # A large baseline takes long to simulate, so more pull requests meet it.
    a_baseline = 2 if rows < 1000 else 5 if rows < 10_000 else 10
    for gate in profile.gates:
        random = Random(f"{profile.name} {gate}")
        for number in range(pull_requests):
            if number % a_baseline == 0:
                main = Main(profile, GATES[gate], random)
            for name, change in {UNCHANGED: profile.harmless, **profile.changes}.items():
                cells.blocked[name, gate] += main.blocks(change)
                cells.calls_a_row[name, gate] += sum(suite.spend.agent_calls for suite in main.suites) / rows
                if gate == "Default":
                    by_gate = zip(*map(simple.blocks, main.suites), strict=True)
                    for other, suites in zip(simple.NAMES, by_gate, strict=True):
                        cells.blocked[name, other] += any(suites)
    return cells


def unlucky_share(profile: Profile, gate: str, baselines: int) -> float:
    """Of baselines that block over a fifth of unchanged pull requests.

    Each gets 100, in batches of 20, unless so few are blocked that it is plainly not one of those.
    """
    random = Random(f"{profile.name} {gate} baselines")
    unlucky = 0
    for _ in range(baselines):
        main, blocked = Main(profile, GATES[gate], random), 0
        for tried in range(20, 101, 20):
            blocked += sum(main.blocks(profile.harmless) for _ in range(20))
            if blocked <= (tried - 20) * UNLUCKY * 0.75:
                break
        unlucky += blocked > 100 * UNLUCKY
    return unlucky / baselines
