"""Other tools' files, unedited, through the command line."""

import pytest

ECHO = "def answer(input, row):\n    return str(row['expected'])\n"
CONTAINS = [{"contains": "{{ expected }}"}]
PROMPTFOO_ROWS = """
    import csv

    def rows():
        with open({path!r}, newline="") as file:
            for row in csv.DictReader(file):
                yield {{**row, "input": row["body"], "expected": row["__expected"].partition(":")[2]}}
"""


def run(project, agent, dataset, assertions):
    project.suite(agent, dataset=dataset, assertions=assertions, samples=1)
    finished = project.run()
    assert finished.code == 0, finished.output
    return finished.rows


@pytest.mark.parametrize(
    ("name", "columns", "count"),
    [
        ("adk_customer_service.test.json", {"input": "query", "expected": "reference"}, 10),
        ("azure_qa.jsonl", {"input": "question", "expected": "truth"}, 201),
        ("deepeval_goldens.csv", {"expected": "expected_output"}, 15),
        ("inspect_biology_qa.jsonl", {"input": "question", "expected": "answer"}, 20),
        ("openai_evals_pattern_identification.jsonl", {"expected": "ideal"}, 250),
        ("promptfoo_simple_csv.csv", {"input": "body", "expected": "__expected"}, 4),
    ],
)
def test_with_a_column_mapping(project, shared_data, name, columns, count):
    dataset = {"path": str(shared_data / "datasets" / name), **columns}
    assert len(run(project, ECHO, dataset, CONTAINS)) == count


def test_with_recorded_answers(project, shared_data):
    dataset = {"path": str(shared_data / "datasets/deepeval_goldens.csv"), "expected": "expected_output"}
    assert len(run(project, {"recorded": "actual_output"}, dataset, CONTAINS)) == 15


def test_with_a_python_source(project, shared_data):
    path = shared_data / "datasets/promptfoo_simple_csv.csv"
    project.write("evals/source.py", PROMPTFOO_ROWS.format(path=str(path)))
    assert len(run(project, ECHO, {"python": "source.py:rows"}, CONTAINS)) == 4


def test_each_recorded_trial_is_checked_against_its_own_line(project, shared_data):
    dataset = {
        "path": str(shared_data / "tau_airline_transcripts.jsonl"),
        "id": "task",
        "input": "instruction",
    }
    project.suite({"recorded": "messages"}, dataset=dataset, assertions=[{"expr": "reward == 1"}])
    finished = project.run()
    assert (len(finished.rows), finished.suite["pass_rate"]) == (50, pytest.approx(0.42))
