import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit.reports.comment import render_comment, render_error
from evalkit.response import ToolCall
from evalkit.runs.records import Result, RunInfo, Shard
from tests.reports.rendering import Page
from tests.reports.runs import Row, bad, broken, crash, good, make_run, steady, suite, undecided


@pytest.fixture
def page(tmp_path):
    return lambda *suites, **options: Page(render_comment(make_run(tmp_path, *suites, **options)))


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text, re.S)


def test_a_regression_reads_from_verdict_to_remedy(page):
    failing = bad(check="judge", message="scored 0.2", reasoning="It invents a policy.")
    shown = page(suite([*steady(9), broken(now=[failing], before=[good(check="judge")])])).unfolded
    assert in_order(
        shown,
        "Evals failed: 1 row regressed",
        "100% → 90%",
        "main at 1a2b3c4 (3 hours old)",
        "Why:",
        "What to do:",
        "10 rows compared, 0 re-graded, 0 added, 0 removed",
        "passed 3 of 3 on main, 0 of ",
        "evals/support.jsonl:10",
        "Can I have a refund?",
        "Not without a receipt.",
        "Of course!",
        "judge: scored 0.2",
        "It invents a policy.",
        "evals/support.eval.yaml",
        "accept:",
    ), shown
    assert "95%\xa0interval" in shown
    assert "can see a drop of about" in shown


def test_each_kind_of_row_is_apart_and_the_harmless_are_folded(page):
    rows = [
        broken("row-broken"),
        broken("row-accepted"),
        Row("row-better", [good()], [bad()]),
        Row("row-shaky", [good(), bad()], [good(), bad()]),
        Row("row-known", [bad()], [bad()]),
        Row("row-new"),
        *steady(5),
    ]
    shown = page(suite(rows, removed={"row-gone": []}, gate={"accept": {"row-accepted": "intended"}}))
    assert in_order(shown.text, "Regressed", "row-broken", "accepted in the spec", "row-accepted")
    for kind, row in {
        "improved": "better",
        "flaky": "shaky",
        "failing": "known",
        "added": "new",
        "removed": "gone",
    }.items():
        assert re.search(rf"1 {kind} row(?:(?!\d \w+ row).)*row-{row}", shown.text, re.S)
        assert f"row-{row}" not in shown.unfolded
    assert "Median time" in shown.text
    assert "Median time" not in shown.unfolded


def test_links_go_to_the_datasets_line_and_the_report(tmp_path):
    run = make_run(
        tmp_path, suite([broken()], dataset="my evals/#1.csv"), suite([broken()], "b", dataset="../x.csv")
    )
    comment = render_comment(
        run, source_url="https://git.example/blob/1/", report_url="https://git.example/a"
    )
    assert Page(comment).links == [
        "https://git.example/blob/1/my%20evals/%231.csv?plain=1#L1",
        "https://git.example/a",
    ]


def test_long_answers_are_shown_where_they_differ(page):
    start = "Thank you for asking. " * 500
    shown = page(
        suite([broken(before=[good(start + "You have 30 days.")], now=[bad(start + "You have 60 days.")])])
    )
    assert in_order(shown.text, "Before", "…", "You have 30 days.", "After", "…", "You have 60 days.")


def test_the_words_that_differ_are_bold(tmp_path):
    answer = " ".join(f"w{n}" for n in range(40))
    run = make_run(tmp_path, suite([broken(before=[good(answer)], now=[bad(answer.replace("w20", "oops"))])]))
    assert in_order(render_comment(run), "w19` **`w20`** `w21", "w19` **`oops`** `w21")


def test_tool_calls_are_shown_when_they_are_what_changed(page):
    row = broken(
        before=[good("Done.", tool_calls=[ToolCall("cancel", {"id": 7})])], now=[bad("Done.", tool_calls=[])]
    )
    assert in_order(page(suite([row])).text, "the same answer", 'cancel({"id": 7})', "(nothing)")


@pytest.mark.parametrize(
    ("last", "parts"),
    [
        (ToolCall("refund", {"id": 7}), ["look ×30, cancel", "look ×30, refund"]),
        (ToolCall("cancel", {"id": 8}), ['cancel({"id": 7})', 'cancel({"id": 8})']),
    ],
)
def test_a_long_trace_is_cut_down_to_what_changed(page, last, parts):
    looks = [ToolCall("look", {"page": n}) for n in range(30)]
    row = broken(
        before=[good(tool_calls=[*looks, ToolCall("cancel", {"id": 7})])],
        now=[bad(tool_calls=[*looks, last])],
    )
    assert in_order(page(suite([row])).text, *parts)


def test_the_commonest_failure_is_the_one_shown(page):
    shown = page(suite([broken(now=[crash("a rare fault"), bad("usual"), bad("usual")])])).unfolded
    assert "usual" in shown
    assert "a rare fault" not in shown


def test_failures_without_a_baseline_are_shown_with_a_floor_to_paste(page):
    shown = page(suite([Row("a", [bad()]), Row("b")])).unfolded
    assert in_order(shown, "1 row did not pass", "no baseline", "passed 0 of 3", "Of course!", "min_")
    assert "Before" not in shown


def test_a_failed_floor_shows_the_rows_that_pull_the_score_down(page):
    shown = page(suite([Row("a"), Row("b", [bad()])], gate={"min_score": 0.9})).unfolded
    assert in_order(shown, "the score is below its floor", "Of course!")


def test_a_drop_in_score_alone_shows_the_rows_that_fell_most(page):
    def scoring(value):
        return good(f"worth {value}") | {
            "score": value,
            "results": [Result("judge", "passed", value, "", "Terse.")],
        }

    rows = [Row(f"r{n}", [scoring(0.75), scoring(0.8)], [scoring(0.9), scoring(1.0)]) for n in range(30)]
    rows[17].now = [scoring(0.7)]
    shown = page(suite(rows)).unfolded
    assert in_order(
        shown, "the suite got worse", "95%\xa0interval", "r17", "worth 1.0", "worth 0.7", "Terse.", "'*'"
    )


def test_variants_share_one_set_of_lines_to_paste(tmp_path):
    def variant(name, regressing):
        rows = [Row(id, [bad() if id == regressing else good()], [good()]) for id in ("1.10", "a: b")]
        return suite(rows + steady(20), variant=name)

    comment = render_comment(make_run(tmp_path, variant("x", "1.10"), variant("y", "a: b")))
    (lines,) = re.findall(r"```yaml\n(.*?)```", comment, re.S)
    assert list(yaml.safe_load(lines)["gate"]["accept"]) == ["1.10", "a: b"]


def test_a_dry_run_gives_its_calls_and_no_verdict(project):
    project.suite(rows=[{"input": "a"}, {"input": "b"}])
    finished = project.run("--dry-run")
    for text in (finished.read("comment.md"), finished.stdout):
        assert in_order(text, "Dry run: no verdict", "would make 6 agent calls")
        assert "passed" not in text


def test_errors_with_one_cause_are_said_once(page):
    rows = [Row(f"r{n}", [undecided(f"answered 503 to req_{n}f9")]) for n in range(7)]
    shown = page(
        suite([*rows, Row("limited", [undecided("answered 429 to req_1")]), Row("a"), Row("b")], samples=1)
    )
    assert in_order(
        shown.unfolded,
        "No verdict: 8 rows errored, 2 of 10 scored",
        "7 samples of 7 rows",
        "503",
        "1 sample",
        "429",
    )
    assert shown.text.count("answered 503") == 1


def test_variants_are_side_by_side(page):
    shown = page(
        suite([Row("refund", before=[good()])], variant="a/big"), suite([broken()], variant="b/small")
    )
    assert in_order(shown.text, "variants differ", "a/big", "b/small", "refund", "3 of 3", "0 of 3")


@pytest.mark.parametrize(
    ("options", "run_options", "parts"),
    [
        ({}, {}, ["Evals passed: no regression in 4 rows"]),
        (
            {},
            {"state": "stopped", "stopped": "Out of money."},
            ["No verdict: the run stopped", "Out of money."],
        ),
        ({}, {"shard": Shard(2, 4)}, ["Shard 2 of 4 passed"]),
        ({}, {"notes": ["The suite rag has vanished."]}, ["The suite rag has vanished."]),
        ({"skipped": "Nothing changed."}, {}, ["Evals skipped", "Nothing changed."]),
        ({"error": "No key is set."}, {}, ["No verdict", "No key is set."]),
        ({}, {"baseline": RunInfo(id="r1", created="?")}, ["against run r1."]),
    ],
)
def test_every_outcome_says_what_happened(page, options, run_options, parts):
    shown = page(suite(steady(4), **options), **run_options).unfolded
    assert in_order(shown, *parts), shown


@pytest.fixture(scope="module")
def huge(tmp_path_factory):
    rows = [
        broken(f"返金-{n}", input="😀" * 900, now=[bad("語" * 900, reasoning="@é " * 300)]) for n in range(40)
    ]
    suites = [suite(rows, f"suite-{n}", samples=1, baseline_samples=1) for n in range(60)]
    return make_run(tmp_path_factory.mktemp("huge"), *suites)


@settings(max_examples=30)
@given(st.integers(0, 2000) | st.integers(0, 70_000))
def test_it_fits_any_limit_and_counts_what_is_left_out(huge, limit):
    comment = render_comment(huge, limit=limit)
    assert len(comment.encode()) <= limit
    if limit >= 100:
        assert comment.startswith("## ❌ Evals failed: 2,400 rows regressed")
        assert "left out" in comment.lower()
    if limit >= 400:
        left_out = re.search(r"Left out.*?([\d,]+) regressed rows", Page(comment).unfolded)[1]
        assert int(left_out.replace(",", "")) + comment.count("| Input |") == 2400


def test_a_long_error_fits():
    assert len(render_error("\ufffe😀" * 100_000).encode()) < 65_000
