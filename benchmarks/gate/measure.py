"""Counts how often each gate blocks a profile's pull requests."""

from collections import Counter
from dataclasses import dataclass, field
from random import Random

from benchmarks.gate import simple
from benchmarks.gate.agents import Agent
from benchmarks.gate.profiles import UNCHANGED, Change, Profile
from benchmarks.gate.simulate import Samples, drive, start_again, verdict, with_baseline
from evalkit.gate.evidence import SuiteEvidence

# Samples, and runs pooled in the baseline.
GATES: dict[str, tuple[Samples, int]] = {"Default": (3, 1), "Auto": ("auto", 1), "Pooled": (3, 4)}
UNLUCKY = 0.2
Main = list[tuple[Agent, SuiteEvidence]]


@dataclass
class Cells:
    """Sums over pull requests, by change and gate."""

    blocked: Counter[tuple[str, str]] = field(default_factory=Counter)
    calls_a_row: Counter[tuple[str, str]] = field(default_factory=Counter)


def run_main(profile: Profile, gate: str, random: Random) -> Main:
    agents = [profile.agent() for _ in range(profile.suites)]
    return [(agent, with_baseline(agent, random, *GATES[gate])) for agent in agents]


def is_blocked(profile: Profile, main: Main, change: Change, random: Random) -> bool:
    """Runs one pull request. Its samples stay in `main`."""
    for number, (agent, suite) in enumerate(main):
        start_again(suite)
        suite.plan.budget_share = 1 / len(main)
        drive(suite, (profile.harmless if number else change)(agent, random), random)
    return verdict(*(suite for _, suite in main)).verdict != "pass"


def measure(profile: Profile, pull_requests: int) -> Cells:
    cells = Cells()
    rows = len(profile.agent().rows) * profile.suites
    # A large baseline takes long to simulate, so several pull requests meet it.
    a_baseline = 1 if rows < 1000 else 4 if rows < 10_000 else 10
    for gate in profile.gates:
        random = Random(f"{profile.name} {gate}")
        for number in range(pull_requests):
            if number % a_baseline == 0:
                main = run_main(profile, gate, random)
            for name, change in {UNCHANGED: profile.harmless, **profile.changes}.items():
                cells.blocked[name, gate] += is_blocked(profile, main, change, random)
                cells.calls_a_row[name, gate] += sum(suite.spend.agent_calls for _, suite in main) / rows
                if gate == "Default":
                    by_gate = zip(*(simple.blocks(suite) for _, suite in main), strict=True)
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
        main, blocked = run_main(profile, gate, random), 0
        for tried in range(20, 101, 20):
            blocked += sum(is_blocked(profile, main, profile.harmless, random) for _ in range(20))
            if blocked <= (tried - 20) * UNLUCKY * 0.75:
                break
        unlucky += blocked > 100 * UNLUCKY
    return unlucky / baselines
