"""The row test, and what it spends."""

import pytest

from evalkit.runs.summary import Comparison, Tally
from tests.gate.scripted import Scripted, among_noise, compared, rows, run

BOTH = {"contains": True, "no_pii": True}
WRONG = {"contains": False, "no_pii": True}
LEAKS = {"contains": False, "no_pii": False}


def test_an_unchanged_steady_agent_costs_one_wave():
    done = run(rows(5, "PPP") | rows(5, "FFF", "bad"), rows(5, "P") | rows(5, "F", "bad"))
    assert done.verdict == "pass"
    assert [(want.index, want.purpose) for want in done.waves[0]] == [(i // 10, "planned") for i in range(30)]
    assert len(done.waves) == 1


def test_a_broken_row_is_confirmed_in_some_25_calls_in_a_suite_of_80():
    done = among_noise(rows(39, "PPP") | {"a": "PPP"}, rows(39, "P") | {"a": "F"})
    assert (done.verdict, done.summary.regressions) == ("fail", ["a"])
    assert done.row("a").comparison == Comparison(Tally(3, 3), Tally(0, 27))
    assert (done.row("a").failed, done.row("a").blocks) == (3, True)
    assert done.calls() == 79 * 3 + 27
    assert len(done.waves) <= 5


@pytest.mark.parametrize("size", [0, 10_000])
@pytest.mark.parametrize("baseline", ["PPP", "PP", "PFP", "PFPPPPPPPP", "PFPPFPFPFP", "P" * 12])
def test_a_break_is_confirmed_at_any_size_from_any_fair_baseline(size, baseline):
    done = run(rows(size, "PFP") | {"a": baseline}, rows(size, "PFP" * 3) | {"a": "F"})
    assert done.summary.regressions == ["a"]
    assert len(done.waves) <= 10


def test_a_flaky_row_clears_in_a_few_calls():
    done = among_noise({"a": "PPP"}, {"a": "FFFP"})
    assert (done.verdict, done.calls("a")) == ("pass", 4)


def test_re_runs_stay_out_of_the_score_and_the_suite_test():
    cleared = among_noise({"a": "PPP"}, {"a": "FFFFFP"}).summary
    broken = among_noise({"a": "PPP"}, {"a": "F"}).summary
    assert (cleared.score, cleared.pass_rate_change) == (broken.score, broken.pass_rate_change)


@pytest.mark.parametrize(
    ("before", "now", "status"),
    [
        ("PPP", "FFFFFFFPF", "suspect"),
        ("PPP", "FPF", "suspect"),
        ("PPP", "PPF", "flaky"),
        ("PFPPPFPFPF", "FFFP", "flaky"),
        ("FFF", "P", "improved"),
        ("FFF", "F", "failing"),
        ("PFP", "P", "passing"),
    ],
)
def test_rows_that_do_not_block_are_told_apart(before, now, status):
    done = among_noise({"a": before}, {"a": now})
    assert (done.verdict, done.row("a").status, done.row("a").blocks) == ("pass", status, False)


def test_a_pooled_baseline_confirms_a_row_that_still_passes_sometimes():
    assert among_noise({"a": "PPP"}, {"a": "FPFFF" * 9}).verdict == "pass"
    assert among_noise({"a": "P" * 12}, {"a": "FPFFF" * 9}).summary.regressions == ["a"]


def test_many_planned_samples_confirm_a_partial_drop_with_no_re_run():
    done = run({"a": "P" * 40}, {"a": "PPF" * 14}, samples=40)
    assert (done.summary.regressions, done.calls()) == (["a"], 40)


@pytest.mark.parametrize("now", [[LEAKS], "C"])
def test_a_failing_row_can_regress_on_another_assertion(now):
    done = among_noise({"a": [WRONG] * 3}, {"a": now})
    assert done.summary.regressions == ["a"]
    assert done.row("a").comparison.assertion == "no_pii"


def test_a_row_that_broke_as_a_whole_is_reported_as_a_whole():
    assert among_noise({"a": [BOTH] * 3}, {"a": [LEAKS]}).row("a").comparison.assertion is None


def test_an_assertion_that_is_no_longer_reached_is_a_suspect_and_no_error():
    done = among_noise({"a": [WRONG] * 3}, {"a": [LEAKS, {"contains": False}]})
    assert (done.verdict, done.row("a").status) == ("pass", "suspect")


def test_once_the_verdict_is_certain_a_few_rows_are_confirmed_and_the_rest_are_suspects():
    done = run(rows(200, "PPP"), rows(200, "F"))
    assert done.summary.regressions == list(rows(5, ""))
    assert [row.status for row in done.summary.rows[5:]] == ["suspect"] * 195
    assert done.calls() < 600 + 5 * 40


def test_rows_within_the_allowance_pass_and_leave_the_suite_test():
    before, now = rows(10, "PPP"), rows(10, "P") | rows(8, "F")
    allowed = run(before, now, gate={"max_regressions": 8})
    assert (allowed.verdict, len(allowed.summary.regressions)) == ("pass", 8)
    assert not any(row.blocks for row in allowed.summary.rows)
    assert run(before, now, gate={"max_regressions": 7}).verdict == "fail"


def test_a_row_whose_re_runs_all_error_gives_no_verdict():
    done = among_noise({"a": "PPP"}, {"a": "FFFE"})
    assert (done.verdict, done.row("a").status, done.row("a").blocks) == ("error", "suspect", True)
    assert done.rule("complete").message == "1 row may have broken, but the re-runs errored: a."
    assert done.calls("a") <= 10
    assert compared(done).verdict == "error"


def test_a_few_errors_among_the_re_runs_are_made_up_for():
    assert among_noise({"a": "PPP"}, {"a": "FFFEFEFFEF"}).summary.regressions == ["a"]


def test_a_future_baseline_tops_up_its_flaky_rows_alone():
    done = run(None, {"flaky": "PFP", "on-one": [WRONG, LEAKS], "good": "P", "bad": "F"})
    assert [done.calls(name, "top_up") for name in done.now] == [7, 7, 0, 0]
    assert (done.row("flaky").passed, done.row("flaky").failed) == (2, 1)


def test_a_pool_that_is_large_enough_needs_no_top_up():
    done = run({"a": "PFPPPPPPPP"}, {"a": "PFP"}, as_baseline=True, same_as_baseline=True)
    assert done.calls() == 3


@pytest.mark.parametrize("baseline", ["P", "PPPP"])
def test_with_one_sample_a_pass_that_became_a_fail_is_a_regression(baseline):
    done = run({"a": baseline, "b": [WRONG], "c": "F"}, {"a": "F", "b": [LEAKS], "c": "P"}, samples=1)
    assert (done.summary.regressions, done.calls()) == (["a", "b"], 3)
    assert "promise on false alarms does not apply" in done.summary.warnings[0]


def test_one_sample_against_a_baseline_of_three_is_still_confirmed():
    done = among_noise({"a": "PPP", "b": "PPP"}, {"a": "F", "b": "FP"}, samples=1, baseline_samples=3)
    assert done.summary.regressions == ["a"]
    assert not any("promise" in warning for warning in done.summary.warnings)


def test_a_baseline_of_one_sample_still_catches_a_break_and_says_what_it_costs():
    done = among_noise({"a": "P", "b": "P"}, {"a": "F", "b": "FFFFFP"})
    assert done.summary.regressions == ["a"]
    assert "only one sample of 2 rows" in done.summary.warnings[0]


def recorded(before, now):
    scripted = Scripted(before, now, repeatable=False)
    for name, row in scripted.suite.rows.items():
        row.record.recordings = len(now[name])
    return scripted.run()


def test_recordings_are_the_samples_and_nothing_is_run_again():
    done = recorded({"a": "P", "b": "P"}, {"a": "F", "b": "PPPP"})
    assert (done.summary.regressions, done.calls()) == (["a"], 5)


def test_recorded_rows_that_could_never_be_confirmed_take_none_of_the_budget():
    before, now = rows(50, "PPPFP") | {"a": "PPPPP"}, rows(50, "PFPPP") | {"a": "FFFFF"}
    assert recorded(before, now).summary.regressions == ["a"]


def test_too_few_recordings_leave_a_suspect_and_say_why():
    done = recorded({"a": "PPP", "b": "PFP"}, {"a": "FFF", "b": "PPF"})
    assert (done.verdict, done.row("a").status) == ("pass", "suspect")
    assert "cannot be run again" in done.summary.warnings[0]


def test_compare_names_the_broken_rows_of_an_agent_that_has_never_varied():
    done = run(
        rows(30, "PPP") | {"fixed": "FFF"}, rows(30, "P") | rows(1, "F") | {"fixed": "P"}, repeatable=False
    )
    assert done.summary.regressions == ["row-0"]
