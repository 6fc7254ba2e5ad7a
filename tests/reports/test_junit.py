import re
from xml.etree import ElementTree

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from junitparser import Error, Failure, JUnitXml, Skipped

from evalkit.reports.junit import ROWS_IN_FULL, write_junit
from tests.reports.rendering import awkward_text
from tests.reports.runs import Row, bad, broken, crash, good, make_run, steady, suite, undecided

# Element: the attributes that the usual schema requires, and those that it allows besides.
COUNTS = {"name", "tests", "failures", "errors"}
ATTRIBUTES = {
    "testsuites": (COUNTS, {"time"}),
    "testsuite": (COUNTS, {"time", "skipped"}),
    "testcase": ({"name", "classname", "time"}, set()),
    "system-out": (set(), set()),
    **dict.fromkeys(("failure", "error", "skipped"), ({"message"}, {"type"})),
}


def junit(run):
    """The cases by class and name, once the file has been checked against the schema and the verdict."""
    path = run.folder / "junit.xml"
    write_junit(run, path)
    root = ElementTree.parse(path).getroot()
    for element in root.iter():
        required, optional = ATTRIBUTES[element.tag]
        assert required <= set(element.attrib) <= required | optional
    for element in (root, *root):
        assert re.fullmatch(r"\d+\.\d{3}", element.get("time"))
        for count, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            assert int(element.get(count)) == len(list(element.iter(tag)))
    assert all(int(element.get("skipped")) == len(list(element.iter("skipped"))) for element in root)
    assert run.summary.exit_code == (2 if int(root.get("errors")) else 1 if int(root.get("failures")) else 0)
    cases = [case for each in JUnitXml.fromfile(str(path)) for case in each]
    by_name = {(case.classname, case.name): case for case in cases}
    assert len(by_name) == len(cases)
    return by_name


def result(cases, name, classname="support"):
    (only,) = cases[classname, name].result or [None]
    return only


def test_only_what_blocks_the_merge_fails(tmp_path):
    rows = [broken(), Row("old-bug", [bad()], [bad()]), Row("flaky", [good(), bad()], [good(), bad()])]
    run = make_run(tmp_path, suite(rows + steady(20), gate={"min_score": 0.5}))
    cases = junit(run)

    assert len(cases) == 23 + len(run.summary.suites[0].rules)
    failure = result(cases, "refund")
    assert isinstance(failure, Failure)
    for part in ("3 of 3 on main", "support.jsonl:1", "Can I have", "Not without", "Of course!", '"receipt"'):
        assert part in failure.text
    for name in ("old-bug", "flaky"):
        assert isinstance(result(cases, name), Skipped)
        assert "does not block" in result(cases, name).message
    assert result(cases, "steady-0") is None
    assert isinstance(result(cases, "gate: max_regressions", "support.gate"), Failure)
    assert result(cases, "gate: min_score", "support.gate") is None


@pytest.mark.parametrize("gate", [{"max_regressions": 1}, {"accept": {"refund": "the policy changed"}}])
def test_a_regression_that_the_gate_allows_is_skipped(tmp_path, gate):
    assert isinstance(
        result(junit(make_run(tmp_path, suite([broken(), *steady(5)], gate=gate))), "refund"), Skipped
    )


def test_a_row_that_could_not_be_scored_is_an_error(tmp_path):
    error = result(junit(make_run(tmp_path, suite([Row("a", [undecided()]), Row("b")]))), "a")
    assert isinstance(error, Error)
    assert "the judge answered 503" in error.text


def test_variants_are_suites_of_their_own(tmp_path):
    cases = junit(
        make_run(tmp_path, suite([Row("a")], variant="x/1"), suite([Row("a", [bad()])], variant="y/2"))
    )
    assert result(cases, "a", "support [x/1]") is None
    assert isinstance(result(cases, "a", "support [y/2]"), Failure)


@pytest.mark.parametrize(
    ("options", "run_options"), [({"skipped": "No change."}, {}), ({}, {"dry_run": True})]
)
def test_nothing_passes_that_was_not_run(tmp_path, options, run_options):
    cases = junit(make_run(tmp_path, suite([Row("a")], **options), **run_options))
    assert cases
    assert all(case.is_skipped for case in cases.values())


def test_a_stopped_run_is_an_error(tmp_path):
    cases = junit(make_run(tmp_path, suite([Row("a")]), state="stopped", stopped="Interrupted."))
    assert isinstance(result(cases, "gate: complete", "support.gate"), Error)


@settings(max_examples=40)
@given(st.lists(awkward_text.filter(len), min_size=1, max_size=6, unique=True))
@example(["a\x00", "a\x1b", "a", "a\\x00", "a ", "a\n", "a\ufffe", "]]>", "x" * 300 + "1", "x" * 300 + "2"])
def test_any_text_gives_a_case_of_its_own(tmp_path_factory, texts):
    rows = [Row(text, [bad(text, text, text, text)], input=text) for text in texts]
    run = make_run(tmp_path_factory.getbasetemp() / "junit", suite(rows, name=texts[0]))
    assert len(junit(run)) == len(texts) + len(run.summary.suites[0].rules)


answers = st.lists(st.sampled_from([good(), good(), bad(), crash(), undecided()]), min_size=1, max_size=3)
gates = st.sampled_from(
    [{}, {"min_score": 0.5}, {"max_regressions": 1}, {"must_pass": ["t"]}, {"max_error_rate": 1}]
)


@given(st.lists(st.tuples(answers, st.none() | answers), min_size=1, max_size=5), gates)
def test_it_always_agrees_with_the_gate(tmp_path_factory, histories, gate):
    rows = [Row(f"r{n}", now, before, tags=["t"] * (n % 2)) for n, (now, before) in enumerate(histories)]
    run = make_run(tmp_path_factory.getbasetemp() / "agreement", suite(rows, gate=gate))
    cases = junit(run)
    for row in run.summary.suites[0].rows:
        assert isinstance(result(cases, row.id), Failure | Error) == row.blocks
        assert result(cases, row.id) is not None or not row.failed


def test_many_long_answers_leave_a_small_file(tmp_path):
    rows = [Row(f"r{n}", [bad("long " * 2000)]) for n in range(ROWS_IN_FULL * 3)]
    cases = junit(make_run(tmp_path, suite(rows, samples=1)))
    assert (tmp_path / "junit.xml").stat().st_size < 1_000_000
    assert "Failed: contains" in result(cases, rows[-1].id).text
