import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evalkit.errors import EvalkitError
from evalkit.masking import secrets
from evalkit.spec.datasets import load_dataset

MAPPED = "dataset: {path: d.jsonl, input: Question, expected: truth.text, id: key}"
RECORDED = "agent: {recorded: answer}"
FROM_FUNCTION = "dataset:\n  python: rows.py:rows"


def test_column_mapping(read):
    first, second = read.rows(
        [{"key": 7, "question": "a", "truth": {"text": "b"}}, {"question": "c", "expected": "not mapped"}],
        spec=MAPPED,
    )
    assert (first.id, first.input, first.expected, first.fields["question"]) == ("7", "a", "b", "a")
    assert second.expected is None


def test_a_mapped_column_that_no_row_has(read, refusal):
    assert refusal(read.rows, [{"key": 1, "question": "a", "truth": {"txt": "b"}}], spec=MAPPED).endswith(
        "evals/d.jsonl has no column 'truth.text'. Columns found: 'key', 'question', 'truth'."
    )


def test_another_dataset_may_use_the_mapping_or_the_plain_names(read, project):
    project.write("other.csv", "key,input,expected\n1,a,b")
    (row,) = read.rows([], spec=MAPPED, override=Path("other.csv"))
    assert (row.id, row.input, row.expected, row.cells) == ("1", "a", "b", True)


def test_a_missing_file_is_blamed_on_the_spec(read, refusal):
    message = refusal(read.rows, [], spec="name: a\ndataset: gone.csv")
    assert message.startswith("evals/a.eval.yaml:2: there is no file evals/gone.csv")


def test_inline_rows_have_the_specs_lines(read, project):
    suite = read.suite("dataset:\n  - input: 42\n\n  - input: '{{ 6*7 }}'")
    dataset = load_dataset(suite, project.root)
    assert [(row.input, dataset.where(row)) for row in dataset.rows] == [
        ("42", "evals/a.eval.yaml:2"),
        ("{{ 6*7 }}", "evals/a.eval.yaml:4"),
    ]


def test_rows_of_a_function(read, refusal):
    assert [row.input for row in read.rows([], spec=FROM_FUNCTION, yielded=[{"Input": 1}])] == [1]
    for bad, problem in (("text", "a row is a mapping"), ({"id": "b"}, "the row has no input")):
        message = refusal(read.rows, [], spec=FROM_FUNCTION, yielded=[{"input": "a"}, bad])
        assert message.startswith(f"evals/a.eval.yaml:2: row 2 that the function yielded: {problem}")
    assert "no rows" in refusal(read.rows, [], spec=FROM_FUNCTION, yielded=[])


def test_take(read):
    rows = [{"input": "a"}, {"input": "b"}, {"unfinished": True}]
    assert [row.input for row in read.rows(rows, spec="dataset: {path: d.jsonl, take: 2}")] == ["a", "b"]


def test_cells_take_the_contracts_shapes(read, project):
    files = [str(project.write(name, "x")) for name in ("evals/a.png", "b.png")]
    user = '{"goal": "g", "max_turns": "2"}'
    text = (
        f'input\tTags\tattachments\tturns\tuser\nhi\tx, y\ta.png;../b.png\t["a", 1]\t{user}\nho\t\t\t\tAda\n'
    )
    first, second = read.rows(text, "tsv")
    assert (first.tags, first.fields["attachments"], first.fields["turns"]) == (["x", "y"], files, ["a", "1"])
    assert first.user == {"goal": "g", "max_turns": 2}
    assert (second.tags, second.user, second.fields["user"]) == ([], None, "Ada")


def test_a_tag_in_another_case_is_still_one_that_must_pass(read):
    (row,) = read.rows([{"input": "a", "tags": ["Critical", "Other"]}], spec="gate: {must_pass: [critical]}")
    assert row.tags == ["critical", "Other"]


def test_a_misspelt_tag_that_must_pass_is_refused(read):
    with pytest.raises(EvalkitError, match=r"no row has the tag 'safty'\. Did you mean 'safety'"):
        read.rows([{"input": "a", "tags": ["safety"]}], spec="gate: {must_pass: [safty]}")


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"id": 1}, "the id '1' is repeated (first on line 1)"),
        ({"id": [2]}, "id must be text or a number"),
        ({"input": None}, "the row has no input"),
        ({"attachments": ["gone.png"]}, "attachments: there is no file 'gone.png'"),
        ({"attachments": ["x" * 5000]}, "attachments: there is no file"),
        ({"tags": [{"a": 1}]}, "tags: each must be text"),
        ({"messages": [{"content": "a"}]}, "messages: each must be like"),
        ({"messages": '[{"role": '}, "messages: '[{\"role\": ' is not valid JSON"),
        ({"turns": "hello"}, "turns: it must be a list"),
        ({"user": {"goal": "g", "max_turn": 2}}, "user: 'max_turn' is neither goal nor max_turns"),
        ({"user": {"goal": "g", "max_turns": 0}}, "user: max_turns must be"),
        ({"assertions": ["not_empty"]}, "assertions: each must be like"),
        ({"assertion": [{"contains": "a"}]}, "'assertion' would be ignored"),
    ],
)
def test_bad_rows(read, refusal, fields, problem):
    rows = [{"id": "1", "input": "a"}, {"input": "b", **fields}]
    assert f"evals/d.jsonl:2: {problem}" in refusal(read.rows, rows)


def test_an_id_is_masked(read, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "sk-0123456789")
    secrets.cache_clear()
    (row,) = read.rows([{"id": "for sk-0123456789", "input": "a"}])
    secrets.cache_clear()
    assert row.id == "for ***"


def test_identity_is_what_is_asked(read, project):
    project.write("evals/a.png", "x")
    asked = {"input": {"a": 1, "b": 2}, "attachments": ["a.png"]}
    (row,) = read.rows([asked])
    # Stored baselines join by this, on every machine and in every later release.
    assert row.id == "a0d0e599460a"
    assert read.rows([{**asked, "input": {"b": 2, "a": 1}, "expected": "new", "note": 1}])[0].id == row.id
    assert read.rows([{"input": asked["input"]}])[0].id != row.id


FEW = st.sampled_from("ab")


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(
    st.lists(st.fixed_dictionaries({"input": FEW, "expected": FEW, "note": FEW}), min_size=1), st.randoms()
)
def test_repeated_inputs_are_told_apart_in_any_order(read, rows, random):
    by_id = {row.id: row.fields for row in read.rows(rows)}
    assert len(by_id) == len(rows)
    assert {row.id: row.fields for row in read.rows(random.sample(rows, len(rows)))} == by_id


def test_editing_expected_keeps_the_ids_of_repeated_inputs(read):
    def ids(*answers):
        return [row.id for row in read.rows([{"input": "a", "n": n, "expected": answers[n]} for n in (0, 1)])]

    assert ids("a", "b") == ids("z", "b")


def test_recorded_lines_with_one_id_are_one_rows_samples(read):
    lines = [{"id": name, "input": name, "answer": f"{name}{n}", "n": n} for n in range(2) for name in "abc"]
    rows = read.rows(lines, spec=RECORDED + "\ndataset: {path: d.jsonl, take: 2}")
    assert [(row.id, row.line, row.recordings) for row in rows] == [
        ("a", 1, ("a0", "a1")),
        ("b", 2, ("b0", "b1")),
    ]
    assert [rows[0].for_sample(index).fields["n"] for index in range(2)] == [0, 1]


def test_a_recorded_cell_may_hold_json(read):
    text = 'input\tAnswer\na\t{"output": "x"}\nb\t[1] says so\nc\t\n'
    assert [row.recordings for row in read.rows(text, "tsv", RECORDED)] == [
        ({"output": "x"},),
        ("[1] says so",),
        ("",),
    ]


def test_a_recorded_transcript_is_not_the_question(read):
    def row(answer):
        messages = [{"role": "user", "content": "q"}, {"role": "assistant", "content": answer}]
        return read.rows(json.dumps({"messages": messages}), spec="agent: {recorded: messages}")[0]

    assert row("a").fields == {"input": "q"}
    assert row("a").id == row("b").id


def test_a_recording_must_be_there(read, refusal):
    assert "Did you mean 'answers'?" in refusal(read.rows, [{"input": "a", "answers": "b"}], spec=RECORDED)
    rows = [{"input": "a", "answer": "b"}, {"input": "c"}]
    assert "d.jsonl:2: the row has no 'answer'" in refusal(read.rows, rows, spec=RECORDED)


@pytest.mark.parametrize("answer", ['{"a": NaN}', '{"a": "two\nlines"}'])
def test_a_recorded_cell_that_is_not_json_is_not_repaired(read, answer):
    cell = answer.replace('"', '""')
    (row,) = read.rows(f'input,answer\nq,"{cell}"\n', "csv", "agent: {recorded: answer}")
    assert row.recordings == (answer,)
