import json

import pytest
from jsonschema import Draft7Validator

from evalkit.assertions.registry import ASSERTIONS
from evalkit.spec.schema import schemas
from evalkit.spec.validation import SCHEMAS


def schema(name):
    return json.loads((SCHEMAS / f"{name}.schema.json").read_bytes())


def test_schemas_are_current():
    on_disk = {path.name: path.read_text("utf-8") for path in SCHEMAS.iterdir()}
    is_current = on_disk == schemas()
    assert is_current, "schemas/ is stale. Run: python -m evalkit.spec.schema"


@pytest.mark.parametrize("name", ["spec", "row", "summary"])
def test_each_is_a_valid_schema(name):
    Draft7Validator.check_schema(schema(name))


@pytest.mark.parametrize("key", ASSERTIONS)
def test_an_editor_can_describe_every_option(key):
    options = schema("spec")["definitions"][key]["properties"]
    assert [name for name, option in options.items() if not option.get("description")] == []
    assert options.keys() & ASSERTIONS.keys() == {key}


@pytest.mark.parametrize(
    ("entry", "valid"),
    [
        ({"contains": 42, "when": "expected"}, True),
        ({"length_between": [None, "{{ longest }}"], "weight": "{{ weight }}"}, True),
        ({"tool_calls": "{{ calls }}"}, True),
        ({"contains": "a", "weight": "heavy"}, False),
        ({"contains": "a", "threshold": 1}, False),
        ({"contains": "a", "equals": "b"}, False),
        ({"contain": "a"}, False),
        ({}, False),
    ],
)
def test_the_files_alone_judge_assertions(entry, valid):
    spec = {"agent": {"python": "a.py:f"}, "dataset": "d.csv", "assertions": [entry]}
    assert Draft7Validator(schema("spec")).is_valid(spec) == valid
    assert Draft7Validator(schema("row")).is_valid({"input": "hi", "assertions": [entry]}) == valid


def test_a_real_summary_fits_its_schema(project):
    project.suite()
    project.run(out="before")
    Draft7Validator(schema("summary")).validate(project.run("--baseline", "before").summary)
