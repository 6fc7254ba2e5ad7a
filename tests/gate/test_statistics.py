"""The gate's own arithmetic against scipy and statsmodels."""

from math import sqrt
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable

from evalkit.gate.drop import chance_of_steady_fall
from evalkit.gate.fisher import best_case, design, fisher, shared_level
from evalkit.gate.permutation import difference


@st.composite
def tallies(draw, most=200):
    of = draw(st.integers(1, most))
    return draw(st.integers(0, of)), of


def coins(random, rate, count):
    return tuple(float(random.random() < rate) for _ in range(count))


def exact_tail(rows):
    """The chance of so few passes after, by convolving each row's hypergeometric law."""
    law = np.ones(1)
    for before, after in rows:
        shuffled = stats.hypergeom(len(before + after), int(sum(before + after)), len(after))
        law = np.convolve(law, shuffled.pmf(range(len(after) + 1)))
    return law[: int(sum(sum(after) for _, after in rows)) + 1].sum()


def chance(rows):
    return stats.norm.sf(difference((before, after, 1) for before, after in rows).z())


@given(tallies(), tallies())
def test_fisher_agrees_with_scipy(before, after):
    table = [[passed, of - passed] for passed, of in (before, after)]
    assert fisher(*before, *after) == pytest.approx(stats.fisher_exact(table, "greater").pvalue, rel=1e-8)


@given(tallies(12), tallies(12))
def test_no_split_of_the_passes_beats_the_best_case(before, after):
    assert best_case(before[0] + after[0], before[1], after[1]) <= fisher(*before, *after) + 1e-12


@given(st.lists(st.floats(1e-6, 1), max_size=30))
def test_tests_that_can_reach_the_shared_level_fit_in_the_budget(best_cases):
    level = shared_level(0.02, best_cases)
    assert level * sum(best <= level for best in best_cases) <= 0.02 + 1e-12
    assert level >= 0.02 / max(1, len(best_cases))


@given(tallies(40), st.sampled_from([4e-3, 2.5e-4, 2e-6]), st.integers(1, 40))
def test_a_design_allows_as_many_passes_as_its_level_does(before, level, planned):
    if plan := design(*before, level, planned):
        tail = stats.hypergeom.cdf
        size = before[1] + plan.horizon
        assert plan.horizon >= planned
        assert tail(plan.allowed, size, before[0] + plan.allowed, plan.horizon) <= level * (1 + 1e-9)
        assert tail(plan.allowed + 1, size, before[0] + plan.allowed + 1, plan.horizon) > level * (1 - 1e-9)


@pytest.mark.parametrize("level", [0.02, 4e-3, 4e-4, 2e-5, 2e-6])
@pytest.mark.parametrize(
    ("samples", "topped_up"), [(2, 2), (3, 3), (2, 10), (3, 10), (5, 10), (12, 12), (40, 40)]
)
def test_an_unchanged_row_is_confirmed_within_its_level_at_any_pass_rate(level, samples, topped_up):
    """Exact, over every baseline: the horizon depends on it, and so does whether it was topped up."""
    rates = np.linspace(0.002, 0.998, 250)
    alarms = np.zeros_like(rates)
    for first in range(samples + 1):
        extra = topped_up - samples if 0 < first < samples else 0
        for later in range(extra + 1):
            if plan := design(first + later, samples + extra, level, samples):
                baseline = stats.binom.pmf(first, samples, rates) * stats.binom.pmf(later, extra, rates)
                alarms += baseline * stats.binom.cdf(plan.allowed, plan.horizon, rates)
    assert 0 < alarms.max() <= level


@pytest.mark.parametrize("seed", range(5))
def test_on_passes_the_suite_test_is_cochran_mantel_haenszel(seed):
    random = Random(seed)
    rates = [random.random() for _ in range(80)]
    rows = [(coins(random, rate, 3), coins(random, rate * 0.7, 3)) for rate in rates]
    tables = [[[sum(side), 3 - sum(side)] for side in row] for row in rows]
    expected = StratifiedTable(tables).test_null_odds(correction=True).statistic
    assert difference((*row, 1) for row in rows).z() == pytest.approx(sqrt(expected))


@pytest.mark.parametrize(("before", "after"), [(3, 1), (3, 3), (3, 9), (12, 1), (12, 3), (30, 3)])
def test_the_suite_test_is_close_to_the_exact_tail_and_never_far_below(before, after):
    random, ratios = Random(before * 100 + after), []
    while len(ratios) < 25:
        rates = [random.choice((0.02, 0.5, 0.9, 0.98, 1)) for _ in range(random.choice((3, 8, 25)))]
        rows = [(coins(random, rate, before), coins(random, rate * 0.75, after)) for rate in rates]
        if 1e-4 < (approximate := chance(rows)) < 0.05:
            ratios.append(approximate / exact_tail(rows))
    assert min(ratios) > 0.5
    assert 0.9 < np.median(ratios) < 1.5


def test_on_scores_the_suite_test_agrees_with_drawn_shuffles():
    generator = np.random.default_rng(0)
    scores = generator.beta(6, 1, (30, 15))
    scores[:, 12:] -= 0.04
    shuffled = generator.permuted(np.broadcast_to(scores, (20_000, 30, 15)), axis=2)
    drawn = (shuffled[:, :, 12:].sum((1, 2)) <= scores[:, 12:].sum()).mean()
    assert 0.002 < drawn < 0.1
    assert chance([(tuple(row[:12]), tuple(row[12:])) for row in scores]) == pytest.approx(drawn, rel=0.25)


def test_equal_rows_may_be_given_once_with_their_count():
    row, other = ((1.0, 0.0, 1.0), (0.0,)), ((0.5, 0.7, 0.9), (0.6, 0.2))
    assert difference([(*row, 3), (*other, 1)]) == pytest.approx(difference([(*row, 1)] * 3 + [(*other, 1)]))


@given(st.integers(1, 30), st.integers(1, 30))
def test_no_pass_rate_falls_steadily_more_often_than_the_bound(before, after):
    rates = np.linspace(0, 1, 2001)
    greatest = (stats.binom.pmf(before, before, rates) * stats.binom.pmf(0, after, rates)).max()
    assert chance_of_steady_fall(before, after) == pytest.approx(greatest, rel=1e-3)
