"""Small seeded runs of the benchmark. Its full figures are in docs/gate-accuracy.md."""

from functools import partial
from random import Random

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.stats import norm

from benchmarks.gate.__main__ import main as benchmark
from benchmarks.gate.agents import Flaky
from benchmarks.gate.measure import Gate, Main, measure
from benchmarks.gate.profiles import BREAKS, UNCHANGED, Profile, all_worse, one_row_falls
from benchmarks.gate.simulate import new_suite, verdict
from evalkit.gate import budget
from evalkit.gate.looks import CONCLUSIVE, looks

MIXED = partial(Flaky, [0, 0.1, 0.4, 0.7, 0.8, 0.9, 0.95, 1, 1, 1] * 3)


@pytest.mark.parametrize(("gate", "calls"), [("Default", 4), ("Auto", 2.5), ("Shards", 4)])
def test_noise_passes_and_a_broken_row_does_not(gate, calls):
    cells = measure(Profile("mixed", MIXED, {BREAKS: one_row_falls}, (gate,)), 200)
    assert cells.blocked[UNCHANGED, gate] <= 200 * 0.05
    assert cells.blocked[BREAKS, gate] >= 200 * 0.98
    assert cells.calls_a_row[UNCHANGED, gate] <= 200 * calls


@pytest.mark.parametrize("samples", [3, "auto"])
@pytest.mark.parametrize("baseline", [2, 3, 12, 1000])
@pytest.mark.parametrize("share", [1, 0.1])
def test_all_looks_together_stay_within_the_suite_test_s_level(samples, baseline, share):
    """In a suite so large that every mean is normal, which leaves no slack from discreteness."""
    plan = new_suite(1, samples).plan
    level = budget.SUITE_TEST * budget.of_suite(plan) * share
    draws = np.random.default_rng(0).standard_normal((10, 400_000), dtype=np.float32)
    sums = draws[1:].cumsum(0)
    going, alarms = True, False
    even = [look for look in looks(plan, recorded=False) if look.even]
    for look in even:
        drop = draws[0] / baseline**0.5 - sums[look.samples - 1] / look.samples
        excess = drop / (1 / baseline + 1 / look.samples) ** 0.5 - norm.isf(level)
        alarms |= going & (excess >= (0 if look is even[-1] else CONCLUSIVE))
        going &= excess >= -look.reach
    assert 0.3 * level < alarms.mean() <= 1.05 * level


def test_intervals_cover_the_truth_and_the_detectable_drop_is_detected():
    random, profile = Random(0), Profile("mixed", MIXED, {})
    rate, covered, within, caught = sum(MIXED().rows) / 30, 0, 0, 0
    for _ in range(150):
        main = Main(profile, Gate(), random)
        main.blocks(profile.harmless)
        summary = verdict(*main.suites).suites[0]
        covered += summary.pass_rate_change.low <= 0 <= summary.pass_rate_change.high
        within += abs(summary.pass_rate - rate) <= summary.pass_rate_margin
        caught += main.blocks(all_worse(summary.detectable_drop / rate))
    assert covered >= 150 * 0.9
    assert within >= 150 * 0.88
    assert 150 * 0.65 < caught < 150 * 0.95


def test_the_benchmark_prints_a_line_for_each_change():
    result = CliRunner().invoke(benchmark, ["--only", "50 mixed rows", "--pull-requests", "2"])
    assert result.exit_code == 0, result.output
    assert sum(line.startswith(("| **Five", "| … one")) for line in result.output.splitlines()) == 4
