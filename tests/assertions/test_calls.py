from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.assertions.assignment import best_assignment, longest_in_order
from evalkit.errors import Undecided
from tests.assertions.support import SUITE, build, check, passes, row_of

CANDIDATES = st.lists(st.sets(st.integers(0, 4)).map(sorted), max_size=5)
ARGUMENTS = st.dictionaries(
    st.sampled_from("abc"),
    st.recursive(
        st.sampled_from([None, True, 1, 0, "1"]),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("abc"), inner),
        max_leaves=5,
    ),
)


def call(name, result=None, **arguments):
    return {"name": name, "arguments": arguments, "result": result}


def want(name, **arguments):
    return {"name": name, "arguments": arguments}


def most_by_brute_force(candidates, choose_calls):
    return max(
        size
        for size in range(len(candidates) + 1)
        for chosen in combinations(candidates, size)
        for calls in choose_calls(range(5), size)
        if all(call in accepted for call, accepted in zip(calls, chosen, strict=True))
    )


@given(CANDIDATES)
def test_the_assignment_is_the_best_there_is(candidates):
    assigned = best_assignment(candidates)
    assert all(call in candidates[expectation] for expectation, call in assigned.items())
    assert len(set(assigned.values())) == most_by_brute_force(candidates, permutations) == len(assigned)


@given(CANDIDATES)
def test_the_subsequence_is_the_longest_there_is(candidates):
    assert longest_in_order(candidates) == most_by_brute_force(candidates, combinations)


def widened(value):
    if isinstance(value, dict):
        return {"more": 1, **{key: widened(item) for key, item in value.items()}}
    return list(map(widened, value)) if isinstance(value, list) else value


@given(ARGUMENTS)
def test_further_arguments_at_any_depth_match_unless_exact(arguments):
    entry = {"tool_calls": [want("f", **arguments)]}
    assert passes({**entry, "exact": True}, tool_calls=[call("f", **arguments)])
    assert passes(entry, tool_calls=[call("f", **widened(arguments))])
    assert not passes({**entry, "exact": True}, tool_calls=[call("f", **widened(arguments))])
    assert not passes({"tool_calls": [want("f", **widened(arguments))]}, tool_calls=[call("f", **arguments)])


@pytest.mark.parametrize(
    ("entry", "calls", "passed", "score"),
    [
        ({"tool_calls": ["f", want("f", n=1)]}, [call("f", n=1), call("f", n=2)], True, 1),
        ({"tool_calls": ["f", "f"]}, [call("f")], False, 0.5),
        ({"tool_calls": ["f", "g"], "threshold": 0.5}, [call("g")], True, 0.5),
        ({"tool_calls": [want("f", n=[1, 2])]}, [call("f", n=[2, 1])], False, 0),
        ({"tool_calls": [want("f", n=[1])]}, [call("f", n=[1, 2])], False, 0),
        ({"tool_calls": [want("f", n=True)]}, [call("f", n=1)], False, 0),
        ({"tool_calls": [want("f", n=1)]}, [{"name": "f", "arguments": '{"n": 1'}], False, 0),
        ({"tool_calls": ["f"], "exact": True}, [call("f", n=1)], True, 1),
        ({"tool_calls": [{"name": "f", "where": "arguments.n > 1"}]}, [call("f"), call("f", n=2)], True, 1),
        ({"tool_calls": [{"name": "f", "where": "arguments.n > 1"}]}, [call("f")], False, 0),
        ({"tool_calls": ["f"], "extra": False}, [call("f"), call("f")], False, 0),
        ({"tool_calls": ["f"], "extra": False, "threshold": 0}, [call("g")], False, 0),
        ({"tool_calls": ["f", "g"], "extra": False}, [call("f")], False, 0.5),
        ({"tool_calls": [], "extra": False}, [], True, 1),
        ({"tool_calls": [], "extra": False}, [call("f")], False, 0),
        (
            {"tool_calls": ["get", "set_a"], "among": "set_*", "extra": False},
            [call("set_a"), call("x")],
            True,
            1,
        ),
        ({"tool_calls": ["f"], "ignore_failed": "error"}, [call("f", {"error": 1})], False, 0),
        ({"tool_calls": ["f"], "ignore_failed": "^E", "extra": False}, [call("f", "E"), call("f")], True, 1),
        ({"trajectory": ["a", "b", "c"]}, [call("b"), call("c")], False, 2 / 3),
        ({"trajectory": ["a", "b"]}, [call("b"), call("a"), call("x"), call("b")], True, 1),
        ({"trajectory": ["a", "b"], "extra": False}, [call("a"), call("x"), call("b")], False, 0),
        ({"trajectory": ["a", "b"], "extra": False}, [call("b"), call("a")], False, 0.5),
    ],
)
def test_scores(entry, calls, passed, score):
    finding = check(entry, tool_calls=calls)
    assert (finding.passed, finding.passed if finding.score is None else finding.score) == (passed, score)


@pytest.mark.parametrize("key", ["tool_calls", "trajectory"])
def test_unreported_arguments_are_an_error_only_where_they_would_decide(key):
    bare = {"name": "f"}
    with pytest.raises(Undecided, match="`arguments`"):
        check({key: [want("f", n=1)]}, tool_calls=[bare, call("f", n=2)])
    assert passes({key: ["f"]}, tool_calls=[bare])
    assert passes({key: [want("f", n=1)]}, tool_calls=[bare, call("f", n=1)])
    assert not passes({key: [want("f", n=1), "g"]}, tool_calls=[bare])


def test_ignore_failed_needs_results():
    with pytest.raises(Undecided, match="`result`"):
        check({"tool_calls": ["f"], "ignore_failed": "^Error"}, tool_calls=[call("f")])


def test_a_failure_points_at_the_argument_that_differs():
    entry = {"tool_calls": [want("book", legs=[{"to": "SEA"}, {"to": "JFK"}])]}
    message = check(entry, tool_calls=[call("book", legs=[{"to": "SEA"}, {"to": "EWR"}])]).message
    assert 'arguments.legs.1.to is "EWR", not "JFK"' in message


def test_where_sees_the_row_and_so_does_the_fingerprint():
    entry = {"tool_calls": [{"name": "f", "where": "arguments.n <= most"}]}
    row = row_of(most=5, other=1)
    assert passes(entry, row=row, tool_calls=[call("f", n=5)])
    assert not passes(entry, row=row, tool_calls=[call("f", n=6)])
    assert build(entry, row).fingerprint(row, SUITE) == [{"most": 5}]


def test_a_cell_may_spell_a_numeric_argument():
    entry, calls = {"tool_calls": [want("f", n="3")]}, [call("f", n=3)]
    assert passes(entry, tool_calls=calls, row=row_of(cells=True))
    assert not passes(entry, tool_calls=calls)
