"""The suite test, its rounds, `samples: auto` and shards."""

import pytest

from tests.gate.scripted import among_noise, rows, run, run_in_shards


def test_a_clear_drop_fails_with_no_added_round():
    done = run(rows(40, "PPP"), rows(40, "PFP" * 3))
    assert (done.verdict, done.summary.regressions, done.calls()) == ("fail", [], 120)
    assert done.rule("max_drop").message.startswith("Over 40 rows, the pass rate fell from 100% to 67%")
    change = done.summary.pass_rate_change
    assert change.confirmed_drop
    assert change.low < change.after - change.before < change.high < 0


@pytest.mark.parametrize(("later", "verdict", "calls"), [("PPP", "pass", 6), ("PFP", "fail", 9)])
def test_a_borderline_drop_adds_rounds_that_stay_out_of_the_score(later, verdict, calls):
    done = among_noise(rows(18, "PPP"), rows(18, "PFP" + later * 2))
    assert (done.verdict, done.calls()) == (verdict, 58 * calls)
    assert done.summary.score == pytest.approx((20 + 18 * 2 / 3) / 58)
    assert done.summary.planned == 58 * 3


def test_the_score_can_drop_while_every_sample_passes():
    done = run(rows(20, [0.9, 0.85, 0.95]), rows(20, [0.8, 0.75, 0.85] * 3))
    assert done.verdict == "fail"
    assert done.summary.score_change.confirmed_drop
    assert not done.summary.pass_rate_change.confirmed_drop


@pytest.mark.parametrize(("max_drop", "verdict"), [(0.05, "fail"), (0.1, "pass"), (0.2, "pass")])
@pytest.mark.parametrize("noise", [0, 0.05])
def test_max_drop_tolerates_a_drop_of_that_size(max_drop, verdict, noise):
    before, now = ([mean, mean - noise, mean + noise] for mean in (0.9, 0.8))
    assert run(rows(30, before), rows(30, now * 3), gate={"max_drop": max_drop}).verdict == verdict


def test_an_improvement_passes_and_has_an_interval_above_zero():
    done = run(rows(40, "PFF"), rows(40, "PFP"))
    assert (done.verdict, done.calls()) == ("pass", 120)
    assert done.summary.pass_rate_change.low > 0


def test_added_rows_do_not_count_as_a_drop():
    done = run(rows(3, "PPP"), rows(3, "P") | rows(30, "F", "new"), removed={"gone": []}, regraded=["row-0"])
    summary = done.summary
    assert (summary.verdict, summary.compared, len(summary.added)) == ("pass", 3, 30)
    assert (summary.removed, summary.regraded, summary.pass_rate_change.after) == (["gone"], 1, 1)


def test_a_drop_that_the_regressed_rows_explain_is_no_second_reason():
    done = run(rows(6, "PPP"), rows(6, "P") | rows(2, "F"))
    assert [rule.rule for rule in done.summary.rules if rule.verdict == "fail"] == ["max_regressions"]


def test_a_steady_looking_drop_that_does_not_repeat_passes():
    before = rows(9, [0.9] * 3)
    assert run(before, before | {"row-0": [0.6] * 3 + [0.9]}).verdict == "pass"
    assert run(before, before | {"row-0": [0.6]}).verdict == "fail"


def test_an_added_round_that_errors_gives_no_verdict():
    done = among_noise(rows(18, "PPP"), rows(18, "PFPE"))
    assert done.verdict == "error"


def test_auto_takes_three_samples_for_a_baseline_and_one_when_nothing_is_open():
    assert run(None, rows(10, "P"), samples="auto").calls() == 30
    assert run(rows(10, "PPP"), rows(10, "P"), samples="auto").calls() == 10
    assert run({"gone": "PPP"}, rows(10, "P"), samples="auto").calls() == 30


def test_auto_runs_flaky_rows_again_first_and_scores_all_its_rounds():
    before = rows(50, "PPP") | rows(12, "PFF", "flaky")
    done = run(before, rows(50, "P") | rows(12, "FP", "flaky"), samples="auto")
    assert (done.verdict, done.calls()) == ("pass", 50 + 24)
    assert (done.row("flaky-0").passed, done.row("flaky-0").failed) == (1, 1)
    assert done.summary.score == pytest.approx(56 / 62)


def test_auto_confirms_a_broken_row():
    assert among_noise({"a": "PPP"}, {"a": "F"}, samples="auto").summary.regressions == ["a"]


@pytest.mark.parametrize(("script", "verdict"), [("FP", "pass"), ("F", "fail")])
def test_auto_fails_a_floor_only_on_three_samples(script, verdict):
    done = run(rows(4, "FFF"), rows(4, script), samples="auto", gate={"min_pass_rate": 0.5})
    assert (done.verdict, done.calls()) == (verdict, 12)


def test_auto_tries_again_a_row_whose_only_sample_errored():
    done = run(rows(50, "PPP"), rows(50, "P") | {"row-0": "EP"}, samples="auto")
    assert (done.verdict, done.row("row-0").status) == ("pass", "passing")


def test_a_shard_leaves_floors_and_the_suite_test_to_the_merge():
    shards, merged = run_in_shards(rows(40, "PPP"), rows(40, "PFP"), 4, gate={"min_score": 0.9})
    for shard in shards:
        assert (shard.verdict, shard.calls()) == ("pass", 30)
        assert shard.summary.warnings[0].startswith("Partial result")
    assert [rule.rule for rule in merged.summary.rules if rule.verdict == "fail"] == ["max_drop", "min_score"]


def test_a_shard_confirms_its_rows_within_the_whole_budget():
    before, now = rows(80, "PPP"), rows(80, "P") | rows(1, "F")
    shards, merged = run_in_shards(before, now, 4)
    assert [shard.verdict for shard in shards] == ["fail", "pass", "pass", "pass"]
    assert merged.row("row-0") == run(before, now).row("row-0")


def test_the_allowance_is_counted_over_all_shards():
    shards, merged = run_in_shards(
        rows(8, "PPP"), rows(8, "P") | rows(2, "F"), 2, gate={"max_regressions": 1}
    )
    assert ([shard.verdict for shard in shards], merged.verdict) == (["pass", "pass"], "fail")


def test_a_shard_may_have_no_rows_or_only_crashing_ones():
    shards, merged = run_in_shards(None, {"a": "P", "b": "C"}, 3, gate={"min_score": 0.5})
    assert ([shard.verdict for shard in shards], merged.verdict) == (["pass", "skipped", "skipped"], "pass")
