import os

import pytest

from evalkit.errors import Undecided
from tests.assertions.support import SUITE, build, check, passes, row_of, suite_in

ROW = row_of(input="q", expected=3, context="the row's", model="a column", answer="recorded")


@pytest.mark.parametrize(
    ("source", "passed"),
    [
        ("output.total == expected", True),
        ("output.total > row.expected", False),
        ("usage.output_tokens < 10 and cost_usd < 1", True),
        ("tool_calls | selectattr('name', 'eq', 'other')", False),
        ("tool_calls[0].arguments.n == 1", True),
        ("model == 'nova' and row.model == 'a column'", True),
        ("'row' in context", True),
        ("response.steps is defined", False),
        ("optional is defined", False),
    ],
)
def test_expressions(source, passed):
    reported = {"usage": {"output_tokens": 5}, "cost_usd": 0.5, "model": "nova"}
    calls = [{"name": "f", "arguments": {"n": 1}}]
    assert passes({"expr": source}, {"total": 3}, row=ROW, tool_calls=calls, **reported) is passed


@pytest.mark.parametrize(
    "source", ["not tool_calls", "model != 'x'", "not usage.cache_read_tokens", "output.__class__", "1 / 0"]
)
def test_what_is_unknown_or_cannot_be_evaluated_is_undecided(source):
    with pytest.raises(Undecided):
        check({"expr": source}, "hi", row=ROW, usage={"input_tokens": 1})


def test_a_failure_shows_the_values():
    assert 'expected = 3, output = "4"' in check({"expr": "output == expected"}, "4", row=ROW).message


def test_a_constant_cannot_fail():
    assert build({"expr": "2 > 1"}).cannot_fail()
    assert not build({"expr": "output"}).cannot_fail()


def test_an_expression_depends_on_the_fields_that_it_names():
    assert build({"expr": "output == expected"}, ROW).fingerprint(ROW, SUITE) == {"expected": 3}
    whole_row = build({"expr": "output in row.values()"}, ROW).fingerprint(ROW, SUITE)
    assert whole_row.keys() == ROW.fields.keys() - {"answer"}


@pytest.mark.parametrize("entry", ["scorers.py:score", "scorers:score"])
def test_a_scorer_depends_on_its_source_and_the_row_but_not_the_recording(tmp_path, entry):
    scorer, suite, source = build({"python": entry}), suite_in(tmp_path), tmp_path / "scorers.py"
    source.write_text("one")
    before = scorer.fingerprint(row_of(limit=1, answer="a"), suite)
    assert scorer.fingerprint(row_of(limit=1, answer="b"), suite) == before
    assert scorer.fingerprint(row_of(limit=2, answer="a"), suite) != before
    source.write_text("two")
    os.utime(source, (0, 0))
    assert scorer.fingerprint(row_of(limit=1, answer="a"), suite) != before


def test_what_a_scorer_may_return(project):
    outcomes = {
        "True": ("passed", 1),
        "False": ("failed", 0),
        "0.7": ("passed", 0.7),
        "{'score': 0.6, 'reasoning': row['id']}": ("failed", 0.6),
        "response['usage'] is None and response.output == 'hi'": ("passed", 1),
        **dict.fromkeys(["None", "85", "-1", "'yes'", "{}", "float('nan')", "1 / 0"], ("errored", None)),
    }
    project.write("evals/scorers.py", "def score(response, row):\n    return eval(row['id'])\n")
    rows = [{"id": source, "input": "q", "answer": "hi"} for source in outcomes]
    project.suite({"recorded": "answer"}, rows, assertions=[{"python": "scorers.py:score"}])
    results = {sample["row"]: sample["results"][0] for sample in project.run().samples}
    assert {row: (result["status"], result.get("score")) for row, result in results.items()} == outcomes
    assert "ZeroDivisionError" in results["1 / 0"]["message"]
    assert results[reasoned := list(outcomes)[3]]["reasoning"] == reasoned


@pytest.mark.parametrize(("name", "holds"), [("get", True), ("refund", False)])
def test_an_empty_selection_is_false(name, holds):
    entry = {"expr": f"tool_calls | selectattr('name', 'eq', '{name}') and output"}
    assert passes(entry, "Done", tool_calls=[{"name": "get"}]) is holds
