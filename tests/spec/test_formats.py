import csv
import io
import json

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.limits import MAX_DATASET_BYTES
from evalkit.spec.csv_reader import table_rows
from evalkit.spec.formats import read_records
from evalkit.text import as_text

CLEAN = [("Hello, you", "00420"), ("Zürich?", "no")]
FIRST, SECOND = (json.dumps({"input": text, "expected": answer}) for text, answer in CLEAN)
YAML = "- input: Hello, you\n  expected: 00420\n- {input: 'Zürich?', expected: no}\n"


@pytest.mark.parametrize(
    ("suffix", "text", "lines"),
    [
        ("csv", 'input,expected\n"Hello, you",00420\nZürich?,no', [2, 3]),
        (
            "csv",
            "\ufeffMy cases;\r\n;\r\nInput ;EXPECTED\r\nHello, you;00420\r\n;\r\n\r\nZürich?;no\r\n",
            [4, 7],
        ),
        ("csv", "sep=;\rinput;expected\rHello, you;00420\rZürich?;no\r", [3, 4]),
        ("csv", 'Cases, by Support, 2031\ninput,expected\n"Hello, you",00420\nZürich?,no\n', [3, 4]),
        ("csv", 'input, expected\n"Hello, you", "00420"\nZürich?, no\n', [2, 3]),
        ("csv", 'input,expected\n"Hello, you",00420,\nZürich?,no,\n', [2, 3]),
        ("csv", ',input,expected,\n0,"Hello, you",00420,\n,input,expected,\n1,Zürich?,no,\n', [2, 4]),
        ("csv", '```csv\ninput,expected\n"Hello, you",00420\nZürich?,no\n```\n', [3, 4]),
        ("csv", "input|expected\nHello, you|00420\nZürich?|no\n", [2, 3]),
        ("CSV", "input\texpected\nHello, you\t00420\nZürich?\tno\n", [2, 3]),
        ("tsv", "input\texpected\nHello, you\t00420\nZürich?\tno\n", [2, 3]),
        ("jsonl", f"\ufeff{FIRST}\r\n \r\n{SECOND}", [1, 3]),
        ("jsonl", f"[\n{FIRST},\n{SECOND}\n]", [2, 3]),
        ("json", f"\n[{FIRST},\n\n{SECOND}]\n", [2, 4]),
        ("json", f"{FIRST}\n{SECOND}\n", [1, 2]),
        ("json", f'{{"version": 1,\n"cases": [\n{FIRST},\n{SECOND}], "more": 2}}', [3, 4]),
        ("yaml", YAML, [1, 3]),
        ("yml", f"name: mine\ncases:\n{YAML}", [3, 5]),
        ("yaml", f"---\n{FIRST}\n---\n{SECOND}\n---\n", [2, 4]),
    ],
)
def test_files_as_people_save_them(read, suffix, text, lines):
    rows = read.rows(text.encode(), suffix)
    assert [(row.input, row.expected) for row in rows] == CLEAN
    assert [row.line for row in rows] == lines
    assert [row.id for row in rows] == [row.id for row in read.rows(f"{FIRST}\n{SECOND}")]


@pytest.mark.parametrize(
    ("suffix", "content", "problem"),
    [
        ("csv", 'input,expected\n"a\nb",c\nHello, you,hi\n', "d.csv:4: 3 cells, but the header has 2"),
        ("csv", "input,expected\na,b\nHello, you,\n", "d.csv:3: 3 cells"),
        ("csv", "input\nHello, you\n", "d.csv:2: 2 cells"),
        ("csv", "id,input,expected\n1,a,\nb,c\n", "d.csv:3: 2 cells, but the header has 3"),
        ("csv", 'input,expected\na,b\nc,d\n"e,f\ng,h\n', "d.csv:4: a quote is not closed"),
        ("csv", "input,a,a\n1,2,3\n", "d.csv:1: the column 'a' is repeated"),
        ("csv", "input,expected\n,b\n", "d.csv:2: the row has no input"),
        (
            "csv",
            "Cases\nquestion;answer\na, b;c\n",
            "no column 'input'. Columns found: 'question', 'answer'.",
        ),
        ("csv", "input\nok\ncafé\n".encode("cp1252"), "d.csv:3: not UTF-8"),
        ("csv", "input\nok\n".encode("utf-16"), "d.csv:1: not UTF-8"),
        ("csv", "input\nok\n".encode("utf-16-le"), "d.csv:1: not UTF-8"),
        ("csv", "input,expected\n", "no rows"),
        ("csv", "", "no rows"),
        ("jsonl", "\n\n", "no rows"),
        ("json", "[]", "no rows"),
        ("yaml", "# none", "no rows"),
        ("jsonl", f'{FIRST}\n\n{SECOND}\n{{"input": "a"\n{FIRST}\n', "d.jsonl:4: not valid JSON"),
        ("jsonl", '{"input": "a",}', "Remove the comma"),
        ("jsonl", '{"input": "a", "input": "b"}', "the key 'input' is repeated"),
        ("jsonl", '{"input": 1e999}', "too large"),
        ("jsonl", f'{FIRST}\n"a"', "d.jsonl:2: a row is a mapping"),
        ("json", f"[{FIRST},\n{SECOND}", "d.json:2: not valid JSON"),
        ("json", f"[{FIRST}]\n[{SECOND}]", "d.json:2: not valid JSON"),
        ("yaml", "- input: a\n  input: b", "d.yaml:2: the key 'input' is repeated"),
        ("xlsx", "PK", "a dataset is a .jsonl"),
    ],
)
def test_refusals(read, refusal, suffix, content, problem):
    assert problem in refusal(read.rows, content, suffix)


@pytest.mark.parametrize("depth", [101, 10_000])
@pytest.mark.parametrize("suffix", ["jsonl", "json", "yaml"])
def test_deep_nesting_is_refused(read, refusal, suffix, depth):
    text = '{"input": ' + "[" * depth + "]" * depth + "}"
    assert f"d.{suffix}:1: nested deeper than the limit" in refusal(read.rows, text, suffix)


def test_a_file_past_the_limit_is_refused(tmp_path, refusal):
    with (tmp_path / "d.csv").open("wb") as file:
        file.truncate(MAX_DATASET_BYTES + 1)
    assert "larger than the limit" in refusal(read_records, tmp_path / "d.csv", "d.csv")


def test_rows_may_leave_out_their_empty_last_cells(read):
    assert [row.expected for row in read.rows("input,expected\na,b\nc\n", "csv")] == ["b", ""]


def test_a_quote_may_be_text_in_tsv(read):
    assert read.rows('input\texpected\n"Hi" means?\thello\n', "tsv")[0].input == '"Hi" means?'


def test_a_cell_may_be_long(read):
    assert len(read.rows(f'input\n"{"x" * 300_000}"\n', "csv")[0].input) == 300_000


CELL = st.text(st.sampled_from('ab0 ,;\t|"\n\u2028é'), max_size=6)


@given(st.lists(st.tuples(CELL.filter(str.strip), CELL), min_size=1), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_comes_back(rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator="\n").writerows([("input", "b"), *rows])
    assert [tuple(fields.values()) for _, fields in table_rows(file.getvalue(), ",", ["input"])] == rows


def test_json_keeps_a_numbers_type_and_its_spelling(read):
    (row,) = read.rows('{"input": {"n": 1.10, "s": "\\ud800\u2028"}, "expected": 1.10, "gap": NaN}')
    assert as_text(row.expected) == "1.10"
    assert json.loads(msgspec.json.encode(row.fields, enc_hook=float)) == {
        "input": {"n": 1.1, "s": "\ufffd\u2028"},
        "expected": 1.1,
        "gap": None,
    }


@pytest.mark.parametrize("typed", ["no", "on", "12:30", "0755", "1.10", "1e3", "2031-04-05", "True", "NULL"])
def test_yaml_reaches_the_agent_as_typed(read, typed):
    text = "- {id: X, input: X, expected: X, tags: [X], turns: [X]}".replace("X", typed)
    assert read.fields(text, "yaml") == [
        {"id": typed, "input": typed, "expected": typed, "tags": [typed], "turns": [typed]}
    ]


def test_yaml_structures_keep_their_meaning(read):
    text = "- {input: {v: 1.10, n: 2, ok: True}, vip: False, version: 2.0e1, expected: {price: 1.50}}"
    assert read.fields(text, "yaml") == [
        {
            "input": {"v": "1.10", "n": 2, "ok": True},
            "vip": False,
            "version": "2.0e1",
            "expected": {"price": 1.5},
        }
    ]
