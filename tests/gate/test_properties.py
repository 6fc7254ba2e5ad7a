"""What holds for any results at all."""

from hypothesis import given
from hypothesis import strategies as st

from evalkit.gate.schedule import wanted
from tests.gate.scripted import Scripted, compared, outcome, run, run_in_shards

CHECKS = st.fixed_dictionaries({"a": st.booleans(), "b": st.booleans()})
ANSWER = st.sampled_from(["P", "P", "F", 0.6, 0.9]) | CHECKS
STEP = st.sampled_from("PPPFFFEC") | ANSWER
SAMPLES = st.sampled_from([1, 2, 3, 3, 5, "auto", "auto"])
GATES = st.fixed_dictionaries(
    {"max_error_rate": st.sampled_from([0.05, 1])},
    optional={
        "max_regressions": st.integers(0, 2),
        "max_drop": st.sampled_from([0, 0.1]),
        "min_score": st.sampled_from([0.3, 0.8]),
        "accept": st.just({"0": "Intended"}),
    },
)


@st.composite
def runs(draw):
    names = [str(number) for number in range(draw(st.integers(1, 12)))]
    baseline = st.just("PPP") | st.lists(STEP, min_size=1, max_size=10)
    before = {name: draw(baseline) for name in names[: draw(st.integers(0, 20))]}
    now = {name: draw(st.lists(STEP, min_size=1, max_size=8)) for name in names}
    settings = {"samples": draw(SAMPLES), "gate": draw(GATES), "as_baseline": draw(st.booleans())}
    return before, now, settings


@given(runs(), st.randoms())
def test_the_order_of_finishing_changes_nothing(case, random):
    before, now, settings = case
    orderly, shuffled = run(before, now, **settings), Scripted(before, now, **settings)
    for wave in orderly.waves:
        assert wanted(shuffled.suite) == wave
        shuffled.take(random.sample(wave, len(wave)))
    assert shuffled.whole() == orderly.whole()


@given(runs(), st.randoms())
def test_an_interrupted_wave_of_planned_samples_is_filled_in(case, random):
    before, now, settings = case
    now = {name: [step for step in script if step != "E"] or "P" for name, script in now.items()}
    resumed = Scripted(before, now, **settings)
    resumed.take([want for want in wanted(resumed.suite) if random.random() < 0.5])
    assert resumed.run().whole() == run(before, now, **settings).whole()


@given(runs(), st.data())
def test_it_ends_whatever_samples_an_earlier_attempt_left(case, data):
    before, now, settings = case
    resumed = Scripted(before, now, **settings)
    purposes = st.sampled_from(["planned", "round", "confirm", "top_up"])
    for row in resumed.suite.rows.values():
        for index in data.draw(st.sets(st.integers(0, 12), max_size=5)):
            row.current.append(outcome(data.draw(STEP), index, data.draw(purposes)))
    assert not any("missing" in rule.message for rule in resumed.run().summary.rules)


@given(runs())
def test_the_verdict_the_rules_and_the_rows_agree(case):
    before, now, settings = case
    summary = run(before, now, **settings).summary
    assert summary.scored == sum(row.passed + row.failed for row in summary.rows)
    assert summary.planned == summary.scored + sum(row.errored for row in summary.rows)
    assert not any("missing" in rule.message for rule in summary.rules)
    if summary.verdict == "pass":
        assert all(row.score is not None and not row.blocks for row in summary.rows)
        assert len(summary.regressions) <= settings["gate"].get("max_regressions", 0)
    for row in summary.rows:
        if row.status == "regressed":
            was, seen = row.comparison.before, row.comparison.after
            assert seen.passed / seen.of < was.passed / was.of


@given(runs())
def test_compare_reaches_the_verdict_of_the_live_run(case):
    before, now, settings = case
    live = run(before, now, **settings)
    assert live.verdict == compared(live).verdict


@given(
    st.lists(st.tuples(ANSWER, ANSWER), min_size=1, max_size=15),
    st.integers(2, 5),
    SAMPLES,
    GATES,
    st.sampled_from([1, 0.1]),
)
def test_shards_of_a_deterministic_suite_give_the_verdict_of_one_run(answers, count, samples, gate, share):
    before = {str(row): [was] * (1 if samples == 1 else 3) for row, (was, _) in enumerate(answers)}
    now = {str(row): [answer] for row, (_, answer) in enumerate(answers)}
    settings = {"samples": samples, "gate": gate, "budget_share": share}
    shards, merged = run_in_shards(before, now, count, **settings)
    whole = run(before, now, **settings).summary
    assert (merged.verdict, round(merged.summary.score, 9)) == (whole.verdict, round(whole.score, 9))
    assert merged.verdict == "fail" or all(shard.verdict in ("pass", "skipped") for shard in shards)


@given(st.lists(st.lists(ANSWER, min_size=3, max_size=3), min_size=1, max_size=15))
def test_the_baseline_s_own_results_pass(scripts):
    """As when every answer is the same, and every verdict comes from the cache."""
    same = {str(row): script for row, script in enumerate(scripts)}
    done = run(same, same)
    assert (done.verdict, len(done.waves)) == ("pass", 1)
