import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.dotpath import lookup
from evalkit.errors import Undecided
from evalkit.text import Numeral
from tests.assertions.support import check, passes, row_of


@pytest.mark.parametrize(
    "output",
    ["", None, "NaN", '{"a": -Infinity}', "{'a': 1}", "[1,]", "{} {}", "{} // done", "```json\n{}\n```"],
)
def test_what_is_not_json(output):
    assert not passes({"valid_json": True}, output)


@pytest.mark.parametrize(
    "output", [" {}\n", "null", '"NaN"', "1e999", {"a": 1}, 0, False, "[" * 100 + "]" * 100]
)
def test_what_is_json(output):
    assert passes({"valid_json": True}, output)


@pytest.mark.parametrize(
    "opening",
    ["```\n", "```json\n", "```JSON\r\n", "``` jsonc \n", "```json5\n", "```{.json}\n", "```json", "```"],
)
def test_a_fence_in_any_spelling(opening):
    assert passes({"key_equals": {"a": "```"}, "allow_fence": True}, f'\n{opening}{{"a": "```"}}\n```\n')


@pytest.mark.parametrize(
    ("output", "passed"),
    [
        ("~~~json\n[1]\n~~~", True),
        ("````\n42\n````", True),
        ("[1]", True),
        ("```json\n[1]", False),
        ("```json\n```", False),
        ("```", False),
        ("Here:\n```json\n[1]\n```", False),
        ("```json\n[1]\n```\n```json\n[2]\n```", False),
    ],
)
def test_the_output_must_be_one_fence(output, passed):
    assert passes({"valid_json": True, "allow_fence": True}, output) is passed


def test_a_fence_that_is_not_allowed_names_the_option():
    assert "allow_fence" in check({"valid_json": True}, "```json\n{}\n```").message


@pytest.mark.parametrize("depth", [101, 10_000])
def test_deep_documents_are_refused(depth):
    with pytest.raises(Undecided, match="100 levels"):
        check({"valid_json": True}, "[" * depth + "]" * depth)
    with pytest.raises(Undecided, match="100 levels"):
        check({"valid_xml": True}, "<a>" * depth + "</a>" * depth)


DOCUMENT = {"a": {"b": [{"c": None}, 5], "0": "zero", "x.y": {"z": 1}, "x": {}}, "": 1, "text": "abc"}


@pytest.mark.parametrize(
    ("path", "value"),
    [("a.b.0.c", None), ("a.b[0].c", None), ("a.b.-1", 5), ("a.b[1]", 5), ("a.0", "zero"), ("a.x.y.z", 1)],
)
def test_dot_paths(path, value):
    assert lookup(DOCUMENT, path) == value


@pytest.mark.parametrize("path", ["b", "a.b.2", "a.b.c", "a.b.1x", "a.b.0.c.d", "text.0", "a.items", "a..b"])
def test_dot_paths_that_lead_nowhere(path):
    with pytest.raises(KeyError):
        lookup(DOCUMENT, path)


@given(st.lists(st.integers(0, 3) | st.text("ab0.", min_size=1, max_size=3), min_size=1, max_size=5))
def test_a_path_finds_what_was_put_there(steps):
    document = "here"
    for step in reversed(steps):
        document = {step: document} if isinstance(step, str) else [None] * step + [document]
    assert lookup(document, ".".join(map(str, steps))) == "here"


@pytest.mark.parametrize(
    ("expected", "found", "typed", "in_a_cell"),
    [
        (True, 1, False, False),
        (0, False, False, False),
        (1, 1.0, True, True),
        ("3", 3, False, True),
        ("TRUE", True, False, True),
        ("1", True, False, False),
        ("00420", 420, False, False),
        (Numeral("1.10"), "1.10", True, True),
        ("[1, 2]", [1, 2], False, True),
        ({"a": 1}, {"a": 1, "b": 2}, False, False),
        (None, None, True, True),
    ],
)
def test_key_equals(expected, found, typed, in_a_cell):
    entry = {"key_equals": {"k": expected}}
    assert passes(entry, {"k": found}) is typed
    assert passes(entry, json.dumps({"k": found}), row=row_of(cells=True)) is in_a_cell


def test_a_missing_key_is_not_null_and_the_failure_shows_its_neighbours():
    finding = check({"key_equals": {"order.id": None}}, {"order": {"ID": 1, "total": 2}})
    assert '"order" has the keys "ID", "total"' in finding.message


def test_key_matches_reads_numbers_but_not_null():
    assert passes({"key_matches": {"n": r"^\d+$"}}, {"n": 12})
    assert not passes({"key_matches": {"n": r"\w+"}}, {"n": None})


@pytest.mark.parametrize(
    ("output", "valid"),
    [
        ('\n<?xml version="1.0" encoding="UTF-16"?><a xml:lang="fr">é &#233; &lt;</a>', True),
        ("<!DOCTYPE a><a><![CDATA[<&]]></a>", True),
        ("<a/><b/>", False),
        ("<a><b></a>", False),
        ("<x:a/>", False),
        ("<a>&nbsp;</a>", False),
        ("<a>\ud800</a>", False),
        ('<!DOCTYPE a [<!ENTITY e "ha">]><a>&e;</a>', False),
        ({"a": 1}, False),
    ],
)
def test_valid_xml(output, valid):
    assert passes({"valid_xml": True}, output) is valid


@pytest.mark.parametrize(
    ("tag", "output", "found"),
    [
        ("b", '<a xmlns="urn:x"><b/></a>', True),
        ("y:b", '<a xmlns:x="urn:x"><x:b/></a>', True),
        ("b", "<x:b/>", True),
        ("<b>", "```xml\n<b/>\n```", True),
        ("b", "<a b='1'><bb/><![CDATA[<b/>]]></a>", False),
        ("b", "<a><b/>", False),
        ("b", '<!DOCTYPE a [<!ENTITY e "<b/>">]><a>&e;</a>', False),
    ],
)
def test_xml_has_tag(tag, output, found):
    assert passes({"xml_has_tag": tag, "allow_fence": True}, output) is found
