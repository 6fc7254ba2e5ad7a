import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.assertions.base import Assertion
from evalkit.runner.grading import score
from evalkit.runs.records import Result
from tests.support.model_server import ModelServer, Reply, verdict

assertions = st.builds(Assertion, weight=st.floats(0, 100, allow_subnormal=False), prerequisite=st.booleans())
results = st.one_of(
    st.builds(Result, st.just("a"), st.sampled_from(["passed", "failed"]), st.floats(0, 1)),
    st.just(Result("a", "errored")),
)
graded = st.lists(st.tuples(assertions, results), min_size=1, max_size=6)


def scored(pairs):
    return score(tuple(a for a, _ in pairs), [r for _, r in pairs])


@given(graded)
def test_a_sample_passes_only_when_every_assertion_does(pairs):
    status, value = scored(pairs)
    statuses = {result.status for _, result in pairs}
    assert status == ("failed" if "failed" in statuses else "errored" if "errored" in statuses else "passed")
    assert value is None if status == "errored" else 0 <= value <= 1 + 1e-9


@given(graded, st.randoms())
def test_order_never_matters(pairs, random):
    status, value = scored(pairs)
    random.shuffle(pairs)
    assert scored(pairs) == (status, value if value is None else pytest.approx(value))


@given(graded)
def test_a_failed_prerequisite_scores_nothing_and_a_passed_one_adds_nothing(pairs):
    gatekeeper = Assertion(prerequisite=True)
    assert scored([*pairs, (gatekeeper, Result("p", "failed", 0.5))]) == ("failed", 0)
    assert scored([*pairs, (gatekeeper, Result("p", "passed", 0.9))]) == scored(pairs)


def only_sample(project, checks, **spec):
    project.suite(assertions=checks, samples=1, **spec)
    (sample,) = project.run().samples
    return sample["status"], sample.get("score")


@pytest.mark.parametrize(
    ("checks", "expected"),
    [
        ([{"contains": "hello", "weight": 3}, {"contains": "bye"}], ("failed", 0.75)),
        ([{"not_empty": True, "prerequisite": True}], ("passed", 1)),
        ([{"contains": "bye", "negate": True}], ("passed", 1)),
        ([{"contains": "hello", "negate": True}], ("failed", 0)),
        ([{"contains": "hello"}, {"cost_below": 1}], ("errored", None)),
        ([{"cost_below": 1, "negate": True}], ("errored", None)),
        ([{"contains": "hello"}, {"contains": "bye"}, {"cost_below": 1, "weight": 2}], ("failed", 0.25)),
    ],
)
def test_the_rules_of_scoring(project, checks, expected):
    assert only_sample(project, checks) == expected


def test_no_judge_is_called_after_a_failed_prerequisite(project):
    with ModelServer() as server:
        checks = [{"judge": "Kind."}, {"contains": "bye", "prerequisite": True}]
        assert only_sample(project, checks, judge=server.spec()) == ("failed", 0)
        assert server.requests == []


def test_a_judge_s_score_is_weighted_and_its_outage_is_never_negated_into_a_pass(project):
    down = Reply(status=503, headers={"Retry-After": "0"})
    with ModelServer(lambda request: down if "Rude" in request.text else verdict(8)) as server:
        checks = [{"judge": "Kind.", "weight": 3}, {"contains": "hello"}]
        assert only_sample(project, checks, judge=server.spec()) == ("passed", pytest.approx(0.85))
        assert only_sample(project, [{"judge": "Rude.", "negate": True}], judge=server.spec()) == (
            "errored",
            None,
        )


def test_a_failure_without_weight_is_no_perfect_score(project):
    project.suite(assertions=[{"contains": "goodbye", "weight": 0}], gate={"min_score": 0.9})
    finished = project.run()
    assert (finished.code, finished.suite["score"]) == (1, 0)
