import json
import re
import subprocess
import sys
from textwrap import indent

import msgspec
import pytest
import yaml

from evalkit.assertions.graded import GRADED
from evalkit.assertions.registry import ASSERTIONS
from tests.support.docs import code_blocks
from tests.support.project import REPOSITORY

PAGE = "docs/assertions.md"
STATUSES = {"passes": "passed", "fails": "failed", "errors": "errored"}
ENTRIES = [entry for block in code_blocks(PAGE, "yaml") for entry in re.split(r"(?m)^(?=- )", block)[1:]]


@pytest.mark.parametrize("key", ASSERTIONS)
def test_every_assertion_has_an_entry_and_descriptions(key):
    page, kind = (REPOSITORY / PAGE).read_text(), ASSERTIONS[key]
    if kind in GRADED:
        assert f"[`{key}`](judges.md" in page
    else:
        assert f"### `{key}`\n" in page
        assert any(
            entry.startswith(f"- {key}:") and "# passes" in entry and "# fails" in entry for entry in ENTRIES
        )
    schema = msgspec.json.schema(kind)["$defs"][kind.__name__]
    assert schema["description"]
    assert all(field.get("description") for field in schema["properties"].values())


def test_the_examples_end_as_their_comments_say(project):
    expected, spec = {}, "agent: {recorded: answer}\ndataset:\n"
    for entry in ENTRIES:
        for outcome, answer in re.findall(r"# (passes|fails|errors): (.*)", entry):
            row = f"{len(expected)} {entry.splitlines()[0]}"
            expected[row] = STATUSES[outcome]
            spec += (
                f"- id: {json.dumps(row)}\n  input: hello\n  answer: {json.dumps(yaml.safe_load(answer))}\n"
            )
            spec += f"  assertions:\n{indent(entry, '  ')}"
    project.write("evals/docs.eval.yaml", spec)
    project.write("evals/scorers.py", *code_blocks(PAGE, "python"))
    assert {sample["row"]: sample["status"] for sample in project.run().samples} == expected


def test_the_registry_imports_no_heavy_library():
    code = "import sys, evalkit.assertions.registry; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"regex", "jsonschema", "jinja2", "phonenumbers", "stdnum", "breame", "litellm"}
