import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.limits import MAX_NESTING
from evalkit.spec.yaml_reader import read_yaml
from evalkit.text import as_text

JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**17), 10**17) | st.floats(-1e300, 1e300) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(max_size=20), inner),
    max_leaves=10,
)


def document(text):
    (only,) = read_yaml(text, "f", line_depth=3)
    return only


@given(JSON)
def test_json_is_read_as_json(value):
    assert document(json.dumps([value])).value == [value]


@given(st.from_regex(r"[-+]?[0-9][0-9a-fxoeE_.:+-]{0,12}[0-9]", fullmatch=True))
def test_whatever_looks_like_a_number_stays_as_typed(typed):
    assert as_text(document(f"key: {typed}").value["key"]) == typed


def test_keys_are_text_and_have_lines():
    read = document("# note\non:\n  - 1.10: a\n\n  - null: !!str 5")
    assert read.value == {"on": [{"1.10": "a"}, {"null": "5"}]}
    assert read.lines["on", 1, "null"] == 5


def test_merged_keys_may_be_overridden():
    read = document("- &a {x: 1, y: 1}\n- &b {x: 2, z: 2}\n- {y: 3, <<: [*a, *b]}")
    assert (read.value[2], read.problems) == ({"x": 1, "y": 3, "z": 2}, [])


def test_lone_surrogates_are_replaced():
    assert document(r'["\ud83d\ude00 \ud800"]').value == ["\U0001f600 \ufffd"]


def bomb(use):
    return "a0: &a0 {x: y}\n" + "".join(
        f"a{n}: &a{n} {use.replace('ALIASES', ', '.join([f'*a{n - 1}'] * 9))}\n" for n in range(1, 30)
    )


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        pytest.param(bomb("[ALIASES]"), "aliases expand past the limit", id="alias bomb"),
        pytest.param(bomb("{<<: [ALIASES]}"), "aliases expand past the limit", id="merge bomb"),
        pytest.param(f"- &a {'x' * 100_000}\n" + "- *a\n" * 1000, "aliases expand", id="long text"),
        pytest.param("[" * 1_000_000, "f:1: nested deeper than the limit", id="brackets"),
        pytest.param("- " * 100_000, "f:1: nested deeper than the limit", id="dashes"),
        pytest.param(
            "- &a0 x\n" + "".join(f"- &a{n + 1} [*a{n}]\n" for n in range(200)), "nested deeper", id="chain"
        ),
        ("a: &a [*a]", "f:1: no &a is complete"),
        ("a: 1\nb: !!python/object/apply:os.getcwd []", "f:2: the tag"),
        ("a: 1\nb: {{ expected }}", "f:2: a key must be text. If this is a placeholder, put it in quotes"),
        ("a: 1\nb: 'open\nc: 2\n", "f:2: not valid YAML"),
        ("a:\n\tb: 1", "not tabs"),
        ("a: 1\nb: Note: this", "Put quotes around text that holds ': '"),
        ('a: "\\d+"', "single quotes"),
        ("a: 1\nb:\xa02\nc: 3", "f:2: not valid YAML: this line has a no-break space"),
        ("é: 1\nb: \x1b", "f:2: YAML cannot hold U+001B"),
        ("<<: 1", "merges only mappings"),
    ],
)
def test_refusals(refusal, text, problem):
    assert problem in refusal(document, text)


def test_nesting_up_to_the_limit_is_read():
    text = "[" * MAX_NESTING + "]" * MAX_NESTING
    assert document(text).value == json.loads(text)


def test_text_cut_short_by_a_number_sign_is_a_problem():
    (problem,) = document("a: 3 #1 choice\nb: 'x #1'\nc: Where is order #123?\nd: x # 1").problems
    assert problem.startswith("f:3: ' #' starts a comment")


def test_a_comma_does_not_silently_end_a_text():
    (problem,) = document("- {a: , b : null}\n- {expected: 1,000}").problems
    assert problem.startswith("f:2: '000' is read as a key with no value")
