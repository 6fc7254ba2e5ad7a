import json

import pytest

from tests.agents.kinds import by_row, everything_written

AGENT = {"recorded": "answer"}


def test_lines_with_one_id_are_that_rows_samples(project):
    answers = ["yes", {"output": "no", "seconds": 2.5}, [{"role": "assistant", "content": "yes"}], "yes"]
    rows = [{"id": "a", "input": "?", "answer": answer} for answer in answers]
    project.suite(AGENT, rows, samples=2, assertions=[{"equals": "yes"}])
    finished = project.run()
    assert (finished.rows["a"]["passed"], finished.rows["a"]["failed"]) == (3, 1)
    seconds = {sample["index"]: sample["response"].get("seconds") for sample in finished.samples}
    assert seconds == {0: None, 1: 2.5, 2: None, 3: None}


def test_a_time_that_was_not_recorded_is_not_a_pass(project):
    project.suite(AGENT, [{"id": "a", "input": "?", "answer": "yes"}], assertions=[{"duration_below": 5}])
    finished = project.run()
    assert (finished.code, finished.rows["a"]["errored"]) == (2, 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("rows.csv", "input,answer,expected\na,1.10,1.10\nb,00420,00420\nc,0,0\nd,no,no\n"),
        (
            "rows.yaml",
            "".join(f"- {{input: a{t}, answer: {t}, expected: '{t}'}}\n" for t in ("1.10", "00420", 0, "no")),
        ),
    ],
)
def test_recorded_text_stays_as_typed(project, name, content):
    project.write(f"evals/{name}", content)
    project.suite(AGENT, dataset=name, assertions=[{"equals": "{{ expected }}"}])
    finished = project.run()
    assert finished.code == 0, finished.output
    assert [str(sample["response"]["output"]) for sample in finished.samples] == ["1.10", "00420", "0", "no"]


def test_a_tables_cell_may_hold_a_whole_response(project):
    cell = json.dumps({"output": "Done", "tool_calls": ["refund"]})
    project.write("evals/rows.tsv", f"input\tanswer\n?\t{cell}\n")
    project.suite(AGENT, dataset="rows.tsv", assertions=[{"tool_called": "refund"}, {"equals": "Done"}])
    assert project.run().code == 0


@pytest.mark.parametrize(
    "recording",
    [
        {},
        {"answer": None},
        {"answer": []},
        {"answer": {}},
        {"answer": {"output": "a", "usage": 3}},
    ],
)
def test_an_empty_missing_or_unreadable_recording_is_an_error_before_the_run(project, recording):
    project.suite(AGENT, [{"id": "a", "input": "?", "answer": "yes"}, {"id": "b", "input": "?", **recording}])
    finished = project.run()
    assert finished.code == 2
    assert "demo.jsonl:2" in finished.stderr or "row 'b' (line 2 of the dataset)" in finished.stderr
    assert not (finished.folder / "samples.jsonl").exists()


def test_variants_are_an_error(project):
    project.suite(AGENT, [{"input": "?", "answer": "yes"}], models=["default", "acme/big"])
    finished = project.run()
    assert finished.code == 2
    assert "models" in finished.stderr


def test_a_recorded_conversation_is_not_played_again(project):
    said = [("user", "one"), ("assistant", "first"), ("user", "two"), ("assistant", "second")]
    transcript = [{"role": role, "content": content} for role, content in said]
    project.suite(AGENT, [{"id": "a", "turns": ["one", "two"], "answer": transcript}])
    assert by_row(project.run())["a"]["response"]["messages"] == transcript


def test_a_recorded_key_and_control_characters_do_not_reach_the_reports(project):
    key = project.env["ACME_API_KEY"] = "sk-0123456789abcdefghij"
    project.suite(
        AGENT, [{"id": "a", "input": "?", "answer": f"{key} \x1b \0 \ud83d"}], assertions=[{"equals": "x"}]
    )
    finished = project.run("--verbose")
    assert finished.code == 1, finished.output
    assert key not in everything_written(finished)
    assert "\x1b" not in finished.read("junit.xml")


def test_empty_text_is_an_answer_that_can_fail(project):
    project.suite({"recorded": "answer"}, [{"id": "a", "input": "q", "answer": ""}])
    finished = project.run()
    assert (finished.code, finished.rows["a"]["failed"]) == (1, 1)


@pytest.mark.parametrize("more_checks", [[], [{"not_empty": True}]], ids=["same checks", "edited checks"])
def test_a_new_recordings_reward_is_not_applied_to_the_baseline(project, more_checks):
    def record(reward, checks):
        rows = [{"id": "a", "input": "q", "answer": f"Attempt {reward}", "reward": reward}]
        project.suite({"recorded": "answer"}, rows, assertions=[{"expr": "reward == 1"}, *checks])

    record(1, [])
    baseline = project.run()
    record(0, more_checks)
    finished = project.run("--baseline", baseline.folder)
    assert (finished.code, finished.suite["regressions"]) == (1, ["a"])


def test_a_stricter_check_of_the_same_fields_is_applied_to_the_baseline(project):
    rows = [{"id": "a", "input": "q", "answer": "Done.", "reward": 0.5}]
    project.suite({"recorded": "answer"}, rows, assertions=[{"expr": "reward > 0"}])
    baseline = project.run()
    project.suite({"recorded": "answer"}, rows, assertions=[{"expr": "reward == 1"}])
    assert project.run("--baseline", baseline.folder).code == 0
