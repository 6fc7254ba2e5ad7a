import socket

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.errors import Undecided
from tests.assertions.support import ROW, build, check, passes, suite_in

ENDLESS, BAIT = "^(a|aa)+$", "a" * 80 + "!"
KEYS = st.sampled_from(["a", "ab", "b", "c"])
VALUES = st.recursive(
    st.sampled_from([None, 2, 3, 2.0, "a", "b"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
).filter(lambda value: isinstance(value, list | dict))


@pytest.mark.parametrize(
    "schema",
    [
        {"uniqueItems": True, "items": {"pattern": "^a", "multipleOf": 2}},
        {
            "properties": {"b": {}},
            "patternProperties": {"^a": {"type": "string"}},
            "additionalProperties": False,
        },
        {"additionalProperties": {"$ref": "#"}, "type": ["object", "array", "number"]},
        {"allOf": [{"properties": {"a": {}}}], "unevaluatedProperties": False},
    ],
)
@given(VALUES)
def test_our_keywords_agree_with_the_library(schema, value):
    assert passes({"json_schema": schema}, value) is jsonschema.Draft202012Validator(schema).is_valid(value)


@pytest.mark.parametrize(
    ("schema", "output", "passed"),
    [
        ({"type": "integer"}, True, False),
        ({"uniqueItems": True}, [1, True], True),
        ({"multipleOf": 0.01}, 19.99, True),
        ({"multipleOf": 0.01}, 19.995, False),
        ({"multipleOf": 2}, "1e999", False),
        ({"format": "date"}, '"2031-02-30"', False),
        ({"format": "date-time"}, '"2031-04-05T12:30:00Z"', True),
        ({"format": "date-time"}, '"tomorrow"', False),
        ({"pattern": r"^\p{Lu}"}, '"Élan"', True),
        (
            {"$schema": "http://json-schema.org/draft-04/schema#", "minimum": 1, "exclusiveMinimum": True},
            1,
            False,
        ),
        ({"$ref": "#/definitions/n", "definitions": {"n": {"type": "null"}}}, 1, False),
        ('{"type": "array"}', "[]", True),
    ],
)
def test_schemas(schema, output, passed):
    assert passes({"json_schema": schema}, output) is passed


def test_a_failure_gives_the_place_and_the_reason_even_for_a_long_value():
    schema = {"properties": {"items": {"items": {"type": "number"}}}, "required": ["id"]}
    message = check({"json_schema": schema}, {"items": [1, "x" * 9999]}).message
    assert "at items.1" in message
    assert "is not of type 'number'" in message
    assert "'id' is a required property" in message


@pytest.mark.parametrize(
    ("schema", "output"),
    [
        (
            {
                "$schema": "http://json-schema.org/draft-07/schema#",
                "items": {"$ref": "#"},
                "pattern": ENDLESS,
            },
            [BAIT],
        ),
        ({"additionalProperties": False, "patternProperties": {ENDLESS + "|z": {}}}, {BAIT: 1}),
    ],
)
def test_patterns_have_the_time_limit(schema, output):
    with pytest.raises(Undecided, match="limit of 1 s"):
        check({"json_schema": schema}, output)


def test_a_remote_reference_is_not_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        remote = {"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/schema.json"}
        with pytest.raises(ValueError, match="nothing is fetched"):
            build({"json_schema": {"items": remote}})
        with pytest.raises(Undecided, match="nothing is fetched"):
            check({"json_schema": {"$ref": "#/components/a", "components": {"a": remote}}}, [])
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_what_would_not_finish_is_refused():
    with pytest.raises(Undecided, match="back to itself"):
        check({"json_schema": {"$ref": "#"}}, [])
    with pytest.raises(Undecided, match="2,000 entries"):
        check({"json_schema": {"unevaluatedItems": False}}, [0] * 2001)


def test_a_schema_file_is_part_of_the_fingerprint(tmp_path):
    suite, entry, prints = suite_in(tmp_path), {"json_schema": "reply.json"}, []
    for kind in ("array", "object"):
        (tmp_path / "reply.json").write_text(f'{{"type": "{kind}"}}')
        assert passes(entry, [], suite=suite) is (kind == "array")
        prints.append(build(entry, suite=suite).fingerprint(ROW, suite))
    assert prints[0] != prints[1]


def test_annotations_and_extensions_are_no_slips():
    extras = ["title", "description", "example", "discriminator", "propertyOrdering", "x-type", "$comment"]
    schema = {"contains": {"const": 1}, "minContains": 2, "nullable": True, **dict.fromkeys(extras, "text")}
    assert [passes({"json_schema": schema}, output) for output in ([1, 1], [1])] == [True, False]
