import pytest

from tests.assertions.support import build


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        *[
            ({key: ""}, "empty")
            for key in ("contains", "not_contains", "starts_with", "ends_with", "matches")
        ],
        *[({key: ""}, "empty") for key in ("has_key", "xml_has_tag", "tool_called", "tool_not_called")],
        *[
            ({key: []}, "empty")
            for key in ("contains_all", "contains_any", "not_contains", "no_blocked_words")
        ],
        *[({key: []}, "empty") for key in ("tool_calls", "trajectory", "tool_not_called")],
        *[({key: {}}, "empty") for key in ("key_equals", "key_matches")],
        *[({key: False}, "negate") for key in ("not_empty", "valid_json", "no_pii", "failed_over")],
        ({"contains": " "}, "empty"),
        ({"contains": "\u200b"}, "empty"),
        ({"contains_any": ["a", ""]}, "empty"),
        ({"no_blocked_words": ["a", " "]}, "empty"),
        ({"key_matches": {"a": ""}}, "empty"),
        ({"tool_calls": ["get"], "among": ["set_*"]}, "once `among` has narrowed it"),
        ({"tool_calls": [], "extra": False, "among": []}, "empty"),
        ({"tool_not_called": "refund, cancel"}, "not one tool's name"),
        ({"tool_not_called": ["refund "]}, "not one tool's name"),
        ({"tool_not_called": "delete_*"}, "whole names"),
        ({"tool_calls": [], "extra": False, "among": "set_*, put_*"}, "not one tool's name"),
        ({"matches": "\brefund\b"}, "backspace"),
        ({"json_schema": {"type": "object", "requried": ["a"]}}, "Did you mean 'required'"),
        ({"json_schema": {"items": {"min_length": 1}}}, "Did you mean 'minLength'"),
        ({"json_schema": {"type": "object", "dependencies": {"a": ["b"]}}}, "ignores dependencies"),
        ({"json_schema": {"type": "object", "negate": True}}, "inside the schema"),
        ({"length_between": [5, 1]}, "5 is more than 1"),
        ({"contains": "a", "count": [2, 1]}, "2 is more than 1"),
        ({"matches": "("}, "not a valid regular expression"),
        ({"matches": "((a{1000}){1000}){1000}"}, "repeats"),
        ({"key_matches": {"a": "["}}, "not a valid regular expression"),
        ({"tool_calls": ["a"], "ignore_failed": "*"}, "not a valid regular expression"),
        ({"tool_calls": [{"name": "a", "where": "arguments.n >"}]}, "not a valid expression"),
        ({"tool_calls": [{"name": "a", "where": "argument.n > 1"}]}, "Did you mean 'arguments'"),
        ({"expr": "outptu == 1"}, "Did you mean 'output'"),
        ({"expr": "{{ output }}"}, "without the braces"),
        ({"python": "scorers.py"}, "file.py:function"),
        ({"json_schema": {}}, "checks nothing"),
        ({"json_schema": {"name": "string"}}, "checks nothing"),
        ({"json_schema": {"type": "strng"}}, "not a valid JSON Schema"),
        ({"json_schema": {"items": {"pattern": "("}}}, "not a valid regular expression"),
        ({"json_schema": {"$ref": "#/$defs/gone"}}, "not in the schema"),
        ({"json_schema": {"patternProperties": {"a": {}}, "unevaluatedProperties": False}}, "time limit"),
        ({"json_schema": {"type": ["string", None]}}, "in quotes"),
        ({"json_schema": "missing.json"}, "Cannot read the schema file"),
        ({"json_schema": "{broken"}, "cannot be read as JSON"),
    ],
)
def test_a_bad_entry_is_refused_before_anything_runs(entry, cause):
    with pytest.raises(ValueError, match=cause):
        build(entry)
