"""The rules that need no statistics, and what the gate says."""

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from evalkit.gate.schedule import wanted
from evalkit.runs.records import Spend
from tests.gate.scripted import Scripted, outcome, rows, run


@pytest.mark.parametrize("key", ["min_score", "min_pass_rate"])
@pytest.mark.parametrize(("floor", "verdict"), [(0.7, "pass"), (0.7001, "fail")])
def test_a_floor_fails_only_below_its_value(key, floor, verdict):
    done = run(None, rows(7, "P") | rows(3, "F", "bad"), gate={key: floor})
    assert done.verdict == done.rule(key).verdict == verdict
    assert done.summary.warnings[0] == "Nothing to compare: there is no baseline. Only the floor was checked."


def test_a_near_miss_is_shown_with_enough_digits():
    message = run(None, {"a": [0.699]}, gate={"min_score": 0.7}).rule("min_score").message
    assert message == "The score is 0.699, below the floor of 0.700."


def test_a_suite_is_a_mean_over_rows_of_their_scored_samples():
    summary = run(None, {"a": "PEE", "b": "FFF"}, gate={"max_error_rate": 0.5, "min_score": 0}).summary
    assert (summary.score, summary.scored, summary.planned, summary.verdict) == (0.5, 4, 6, "pass")


@pytest.mark.parametrize("before", [None, {"gone": "PPP"}, {"a": "EEE"}])
def test_with_nothing_to_compare_and_no_floor_every_sample_must_pass(before):
    now = rows(9, "P") | {"a": "PFP"}
    done = run(before, now)
    assert (done.verdict, done.row("a").blocks, done.row("row-0").blocks) == ("fail", True, False)
    assert run(before, now, gate=yaml.safe_load(done.rule("all_pass").paste)["gate"]).verdict == "pass"
    assert run(before, now | {"a": "P"}).verdict == "pass"


def test_a_judge_that_is_down_gives_no_verdict_and_no_passed_floor():
    done = run(None, rows(2, "P") | rows(8, "E", "down"), samples=1, gate={"min_score": 0.9})
    assert (done.verdict, done.rule("min_score").verdict) == ("error", "skipped")
    assert "2 of 10 scored" in done.rule("max_error_rate").message


@pytest.mark.parametrize(("errors", "verdict"), [(3, "pass"), (4, "error")])
def test_errors_are_allowed_up_to_the_rate(errors, verdict):
    assert run(None, rows(20, "P") | rows(errors, "EP")).verdict == verdict


def test_one_row_with_no_scored_sample_gives_no_verdict():
    done = run(rows(100, "PPP"), rows(100, "P") | rows(1, "E"))
    assert (done.verdict, done.row("row-0").status, done.row("row-0").blocks) == ("error", "errored", True)


def test_an_agent_that_always_crashes_gives_no_verdict_and_is_not_run_again():
    done = run(rows(5, "PPP"), rows(5, "C"), gate={"accept": {"*": "All of it"}})
    assert (done.verdict, done.rule("agent_runs").verdict, done.calls()) == ("error", "error", 15)


@pytest.mark.parametrize("state", ["running", "stopped"])
def test_an_unfinished_run_never_passes(state):
    assert run(None, rows(2, "P")).whole(state=state).suites[0].verdict == "error"
    assert run(None, rows(2, "P"), skipped="Unchanged.").whole(state=state).verdict == "error"


def test_missing_samples_rows_or_re_runs_never_pass():
    short = Scripted(None, rows(5, "P"))
    short.take(wanted(short.suite)[:2])
    assert short.rule("complete").message == "Planned samples are missing: 2 of 15 scored."
    assert short.row("row-4").status == "not_run"
    unconfirmed = Scripted({"a": "PPP"}, {"a": "F"})
    unconfirmed.take(wanted(unconfirmed.suite))
    for done in (short, unconfirmed, run(None, {}), run(None, rows(2, "P"), total_rows=3)):
        assert done.verdict == "error"


def test_suites_that_did_not_run_say_why():
    skipped = run(None, rows(2, "P"), skipped="Nothing changed.", notes=["Of the suite."])
    assert (skipped.verdict, skipped.calls(), skipped.summary.warnings) == (
        "skipped",
        0,
        ["Nothing changed."],
    )
    assert skipped.summary.notes == ["Of the suite."]
    assert skipped.whole(notes=["Of the run."]).warnings == ["Of the run."]
    broken = run(None, rows(2, "P"), error="No key.")
    assert (broken.verdict, broken.calls(), broken.rule("complete").message) == ("error", 0, "No key.")


def test_a_dry_run_has_no_verdict_and_shows_the_estimated_calls():
    dry = Scripted(None, rows(4, "P"))
    dry.suite.spend = Spend(agent_calls=12, judge_calls=24)
    summary = dry.whole(dry_run=True)
    assert (summary.verdict, summary.suites[0].calls.judge, summary.suites[0].planned) == ("skipped", 24, 12)


def test_require_baseline():
    assert run(None, rows(1, "P"), gate={"require_baseline": True}).verdict == "error"
    assert run(rows(1, "PPP"), rows(1, "P"), gate={"require_baseline": True}).verdict == "pass"


def test_a_must_pass_row_may_not_fail_once_or_be_removed():
    settings = {"gate": {"must_pass": ["safety"], "accept": {"a": "No use"}}, "tags": {"a": ["safety"]}}
    before = {"a": "PFP", "b": "PFP"}
    assert run(before, {"a": "P", "b": "PFP"}, removed={"c": ["other"]}, **settings).verdict == "pass"
    assert run(before, before, **settings).row("a").blocks
    removed = run(before, {"a": "P"}, removed={"c": ["safety"]}, **settings)
    assert (removed.verdict, removed.rule("must_pass").message) == (
        "fail",
        "1 row that must pass was removed: c.",
    )


def with_usage(before, now, **gate):
    done = Scripted(rows(3, "PPP"), rows(3, "P"), gate=gate)
    for row in done.suite.rows.values():
        row.baseline = [outcome("P", index, **before) for index in range(3)]
        row.current = [outcome("P", index, **now) for index in range(3)]
    return done


@pytest.mark.parametrize(
    ("before", "now", "verdict"),
    [
        (0.1, 0.12, "pass"),
        (0.1, 0.121, "fail"),
        (0, 0, "pass"),
        (0, 0.1, "fail"),
        (None, 0.1, "error"),
        (0.1, None, "error"),
    ],
)
def test_max_cost_increase(before, now, verdict):
    assert with_usage({"usd": before}, {"usd": now}, max_cost_increase=0.2).verdict == verdict


def test_one_answer_of_unknown_cost_makes_the_cost_unknown():
    done = with_usage({"usd": 0.1}, {"usd": 0.1}, max_cost_increase=0.2)
    done.suite.rows["row-0"].current[0].usd = None
    assert (done.verdict, done.summary.usd_per_sample) == ("error", None)


@pytest.mark.parametrize(
    ("before", "now", "verdict"),
    [(1, 1.5, "pass"), (1, 1.6, "fail"), (2e-6, 9e-5, "pass"), (2e-6, 0.05, "fail"), (None, 1, "error")],
)
def test_max_latency_increase(before, now, verdict):
    assert with_usage({"seconds": before}, {"seconds": now}, max_latency_increase=0.5).verdict == verdict


@given(
    st.text(min_size=1, max_size=200)
    | st.sampled_from(["no", "1.10", "a: b", "#", "~", "0755", "<<", "x" * 300])
)
def test_the_printed_lines_accept_any_row_until_they_are_merged(name):
    before, now = {name: "PPP", "\0other": "PPP"}, {name: "F", "\0other": "P"}
    gate = yaml.safe_load(run(before, now).rule("max_regressions").paste)["gate"]
    accepted = run(before, now, gate=gate)
    assert (accepted.verdict, accepted.row(name).status, accepted.calls()) == ("pass", "accepted", 6)
    expired = run(before, now, gate=gate, main_gate=gate)
    assert expired.verdict == "fail"
    assert "has expired" in expired.summary.notes[0]


@pytest.mark.parametrize("now", [rows(40, "P") | rows(12, "F"), rows(40, "F"), rows(40, "PFP")])
def test_pasting_once_is_enough_however_many_rows_fell(now):
    (paste,) = [rule.paste for rule in run(rows(40, "PPP"), now).summary.rules if rule.paste]
    assert run(rows(40, "PPP"), now, gate=yaml.safe_load(paste)["gate"]).verdict == "pass"


def test_accepting_one_row_hides_no_other_and_a_new_reason_is_a_new_entry():
    done = run(
        rows(2, "PPP"),
        rows(2, "F"),
        gate={"accept": {"row-0": "New"}},
        main_gate={"accept": {"row-0": "Old"}},
    )
    assert done.summary.regressions == ["row-1"]


@pytest.mark.parametrize(
    ("main_gate", "gate", "said"),
    [
        ({"min_score": 0.8}, {"min_score": 0.7}, "min_score went from 0.8 to 0.7"),
        ({"min_pass_rate": 0.8}, {}, "min_pass_rate was removed"),
        ({}, {"max_regressions": 2}, "max_regressions went from 0 to 2"),
        ({}, {"max_drop": 0.1}, "max_drop went from 0 to 0.1"),
        ({"max_cost_increase": 0}, {}, "max_cost_increase was removed"),
        ({"max_latency_increase": 1}, {"max_latency_increase": 2}, "max_latency_increase went from 1 to 2"),
        ({}, {"false_alarm_rate": 0.001}, "false_alarm_rate went from 0.05 to 0.001"),
        ({}, {"max_error_rate": 1}, "max_error_rate went from 0.05 to 1"),
        ({"must_pass": ["safety"]}, {}, "must_pass no longer has safety"),
        ({"require_baseline": True}, {}, "require_baseline was turned off"),
        ({}, {"accept": {"a": "Why"}}, "it accepts a change to a"),
    ],
)
def test_a_loosened_gate_is_named_and_a_tightened_one_is_not(main_gate, gate, said):
    def warnings(old, new):
        done = run({"a": "PPP"}, {"a": "P"}, main_gate=old, gate=new, tags={"a": ["safety"]})
        return done.summary.warnings

    assert warnings(main_gate, gate) == [f"The gate was loosened: {said}."]
    assert warnings(gate, main_gate) == []


def test_fewer_samples_loosen_the_gate():
    (warning,) = run({"a": "PPPPP"}, {"a": "P"}, samples=2, baseline_samples=5).summary.warnings
    assert "samples went from 5 to 2" in warning


def test_entries_that_name_nothing_are_pointed_out():
    warnings = run(
        {"a": "PPP"}, {"a": "P"}, gate={"accept": {"b": "Why"}, "must_pass": ["safty"]}
    ).summary.warnings
    assert warnings[1:] == [
        "accept names no row of this suite: b.",
        "must_pass checks nothing for safty: no row has that tag.",
    ]


def test_a_suite_that_measures_nothing_is_told_so():
    easy = run(rows(2, "PPP"), rows(2, "P"))
    easy.suite.rows["row-0"].record.cannot_fail = ["length_between"]
    assert "always passed" in easy.summary.notes[0]
    assert "length_between can never fail" in easy.summary.notes[1]
    assert "always failed" in run(rows(2, "FFF"), rows(2, "F")).summary.notes[0]
    assert run(rows(2, "PFP"), rows(2, "P")).summary.notes == []
