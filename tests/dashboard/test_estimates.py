import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.dashboard.estimates import mean_of, median_of


@pytest.mark.parametrize("estimate", [mean_of, median_of])
@given(values=st.lists(st.floats(0, 1e6), min_size=2))
def test_the_interval_holds_the_value(estimate, values):
    value, low, high = estimate(values)
    assert 0 <= low <= value <= high


@pytest.mark.parametrize(("estimate", "truth"), [(mean_of, 1.1331), (median_of, 1.0)])
def test_the_interval_holds_the_truth_about_95_times_in_100(estimate, truth):
    draw = random.Random(8)
    intervals = [estimate([draw.lognormvariate(0, 0.5) for _ in range(150)]) for _ in range(1000)]
    assert 925 <= sum(low <= truth <= high for _, low, high in intervals) <= 985
