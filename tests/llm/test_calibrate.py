import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.calibration.agreement import best_threshold, kappa
from evalkit.calibration.labelled import read_labelled
from evalkit.errors import EvalkitError
from tests.support.model_server import verdict
from tests.support.project import read_jsonl

SHEET = """
    Labels, week 12
    Question;Bot reply;Verdict
    One?;worth 9;Pass
    Two?;worth 6;yes
    Three?;worth 5;1.0
    Four?;worth 7;FAIL
    Five?;worth 2;no
    Six?;worth 1;0
    Seven?;worth 0;
"""


def section(request, name):
    return re.search(rf"<({name}-\w+)>\n(.*)\n</\1>", request.text, re.S)[2]


def test_labelled_answers_against_the_specs_judge(project, server):
    server.script = lambda request: verdict(int(section(request, "answer")[-1]), "::error::Hm.")
    project.suite(judge=server.spec(), assertions=[{"not_empty": True}, {"judge": "Answers {{ input }}"}])
    project.write("labels.csv", SHEET)
    command = ("calibrate", "labels.csv", "--output", "bot reply", "--label", "Verdict")

    result = json.loads(project.evalkit(*command, "--json").stdout)
    assert (result["rows"], result["unlabelled"], result["calls"]) == (6, 1, 6)
    assert (result["accuracy"], result["kappa"], result["false_passes"], result["false_failures"]) == (
        0.5,
        0,
        1,
        2,
    )
    assert result["best"] == {"threshold": 0.5, "accuracy": 5 / 6}
    assert [each["line"] for each in result["disagreements"]] == [5, 4, 6]
    assert any("Criteria: Answers One?" in request.text for request in server.requests)

    failed = project.evalkit(*command, "--min-agreement", 0.8)
    assert failed.code == 1
    assert "labels.csv:5: labelled pass, judged fail (0.5)" in failed.stdout
    assert project.evalkit(*command, "--min-agreement", 0.8, "--threshold", 0.5).code == 0
    assert project.evalkit(*command, "--min-agreement", "nan").code == 2
    assert len(server.requests) == 6


def test_a_judge_that_gives_no_verdicts_is_an_error(project, server):
    server.script = "Looks right to me"
    project.write("labels.jsonl", [{"input": "Hi", "output": "Hello", "label": True}])
    options = ("--criteria", "Greets.", "--model", "openai/stand-in", "--api-base", server.url)
    result = project.evalkit("calibrate", "labels.jsonl", *options)
    assert result.code == 2
    assert "no verdict 1 of 1 times" in result.stdout


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--model", "openai/x"], "Say what the judge checks"),
        (["--criteria", "Greets."], "No model is named"),
        (["--model", "openai/x", "--assertion", "relevent"], "Did you mean 'relevant'"),
        (
            ["--model", "openai/x", "--assertion", "factual"],
            "labels.jsonl:1: factual: it needs the row's `expected`",
        ),
        (["--model", "openai/x", "--assertion", "safe", "--api-key-env", "UNSET"], "UNSET is not set"),
    ],
)
def test_what_is_missing_is_told_before_any_call(project, server, options, said):
    project.write("labels.jsonl", [{"input": "Hi", "output": "Hello", "label": 1}])
    result = project.evalkit("calibrate", "labels.jsonl", "--api-base", server.url, *options)
    assert (result.code, server.requests) == (2, [])
    assert said in result.stderr


@pytest.mark.parametrize(
    ("table", "pass_from", "labels"),
    [
        ("input,output,label\nq,a,4\nq,a, \nq,a,3.5\nq,,1", 4, ["pass", "fail", "fail"]),
        (
            "Prompt,Response A,Response B,Winner\nq,a,b,2\nq,a,b,response a\nq,a,b,Tie",
            None,
            ["B", "A", "tie"],
        ),
    ],
)
def test_labels_as_people_write_them(project, table, pass_from, labels):
    assert [
        item.label for item in read_labelled(project.write("l.csv", table), {}, pass_from).items
    ] == labels


def test_a_code_fence_is_not_an_unlabelled_row(project):
    labelled = read_labelled(project.write("l.csv", "```csv\ninput,output,label\nq,a,1\n```\n"), {}, None)
    assert (len(labelled.items), labelled.unlabelled) == (1, 0)


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("input,output,label\nq,a,1\nq,a,4", r"l\.csv:3: the label '4'.*--pass-from"),
        ("input,output_1,output_2,label\nq,a,b,0", r"l\.csv:2: the label '0' is not 1, 2"),
        ("input,output,label\nq,a,", "no row has a label"),
        ("input,reply,label\nq,a,1", "--output COLUMN. Columns found: 'input', 'reply', 'label'"),
        ("input,output_1,label\nq,a,1", "--output-b COLUMN"),
    ],
)
def test_labels_that_cannot_be_read(project, table, said):
    with pytest.raises(EvalkitError, match=said):
        read_labelled(project.write("l.csv", table), {}, None)


@given(st.lists(st.tuples(st.integers(0, 10).map(lambda score: score / 10), st.booleans()), min_size=1))
def test_no_threshold_beats_the_best(scored):
    def accuracy(threshold):
        return sum((score >= threshold) == passes for score, passes in scored) / len(scored)

    best = best_threshold(scored, len(scored), 0.7)
    assert best.accuracy == accuracy(best.threshold) == max(accuracy(step / 20) for step in range(21))


def test_kappa():
    labels = ["pass"] * 25 + ["fail"] * 25
    assert kappa(labels, ["pass"] * 20 + ["fail"] * 5 + ["pass"] * 10 + ["fail"] * 15) == pytest.approx(0.4)
    assert kappa(["pass"] * 3, ["pass"] * 3) is None


@pytest.mark.parametrize("judge", ["GPT-4", "ChatGPT", "LLaMA2", "PaLM2", "Falcon"])
def test_llmbars_published_figures_are_reproduced(project, server, shared_data, judge):
    items = shared_data / "llmbar_items.jsonl"
    recorded = {
        r["id"]: r for r in read_jsonl(shared_data / "llmbar_replies_vanilla.jsonl") if r["judge"] == judge
    }
    winners = {}
    for item in read_jsonl(items):
        asked, one, two, replies = item["input"], item["output_1"], item["output_2"], recorded[item["id"]]
        winners[asked, one, two] = {"1": "A", "2": "B"}.get(replies["winner"])
        winners[asked, two, one] = {"1": "B", "2": "A"}.get(replies["winner_swapped"])
    server.script = lambda request: {
        "winner": winners[tuple(section(request, name) for name in ("input", "answer_A", "answer_B"))]
    }

    options = ("--model", "openai/replay", "--api-base", server.url, "--by", "subset", "--json")
    result = project.evalkit("calibrate", items, *options, timeout=600)
    assert result.code == 0, result.output
    groups = json.loads(result.stdout)["groups"]
    published = read_jsonl(shared_data / "llmbar_published.jsonl")
    published = {p["subset"]: p for p in published if (p["judge"], p["strategy"]) == (judge, "Vanilla")}
    assert groups.keys() == published.keys()
    for subset, ours in groups.items():
        upstream, recomputed = published[subset]["upstream"], published[subset]["recomputed"]
        assert ours["accuracy"] * 100 == pytest.approx(float(upstream["correct_average"].rstrip("%")))
        assert ours["order_consistency"] * ours["rows"] == pytest.approx(int(upstream["equal"].split()[0]))
        assert ours["no_verdict"] == recomputed["unparsed"]
        for name in ("kappa", "kappa_swapped"):
            assert ours[name] == pytest.approx(recomputed[name], abs=1e-4)
