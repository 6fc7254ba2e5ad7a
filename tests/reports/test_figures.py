import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.reports import figures
from evalkit.reports.examples import contrast
from evalkit.runs.summary import Calls, Change, SuiteSummary


@pytest.mark.parametrize(
    ("write", "value", "text"),
    [
        (figures.percent, 0.74, "74%"),
        (figures.percent, 0.99999, "99.9%"),
        (figures.percent, 0.00001, "0.1%"),
        (figures.percent, 1, "100%"),
        (figures.score, 0.7, "0.70"),
        (figures.score, 0.6994, "0.699"),
        (figures.score, 0.99999, "0.999"),
        (figures.dollars, None, "unknown"),
        (figures.dollars, 0.00004, "$0.000040"),
        (figures.dollars, 1234.5, "$1,234.50"),
        (figures.duration, 0.25, "250 ms"),
        (figures.duration, 119.7, "2 min 0 s"),
    ],
)
def test_numbers(write, value, text):
    assert write(value) == text


@pytest.mark.parametrize(
    ("then", "age"),
    [
        ("2031-04-05T11:59:30Z", "just run"),
        ("2031-04-05T12:02:00Z", "just run"),
        ("2031-04-05T13:00:00+02:00", "1 hour old"),
        ("2031-01-05T12:00:00Z", "90 days old"),
        ("2032-01-01T00:00:00Z", None),
        ("2031-04-05", None),
    ],
)
def test_age(then, age):
    assert figures.age(then, "2031-04-05T12:00:00Z") == age


def test_a_change_has_its_interval_and_does_not_pass_for_the_whole_suites_figure():
    change = Change(before=0.9, after=0.8, low=-0.25, high=0.05, confirmed_drop=False)
    suite = SuiteSummary(
        name="s",
        variant=None,
        verdict="pass",
        calls=Calls(),
        score=0.8,
        pass_rate=0.5,
        score_change=change,
        pass_rate_change=change,
    )
    assert list(map(str, figures.measures(suite))) == [
        "90% → 80% (−10 points, 95% interval −25 to +5, 50% for the whole suite)",
        "0.90 → 0.80 (−0.10, 95% interval −0.25 to +0.05)",
    ]


@given(st.text("ab \n", max_size=20), st.integers(0, 200), st.text("xy", max_size=300), st.integers(40, 500))
def test_shortened_answers_still_differ(piece, repeats, ending, limit):
    before, after = contrast(f"{piece * repeats}1{ending}", f"{piece * repeats}2{ending}", limit)
    assert ("1" in before, "2" in after) == (True, True)
    assert max(len(before), len(after)) <= limit
