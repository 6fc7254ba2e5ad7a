import json
import re

import pytest

from evalkit.spec.sections import DatasetSpec, Spec
from evalkit.spec.templates import Template
from tests.support.docs import code_blocks
from tests.support.project import REPOSITORY

SPECS, DATASETS = "docs/specs.md", "docs/datasets.md"
HEAD = "agent: {python: 'bot.py:answer'}\nassertions: [{contains: '{{ expected }}', when: expected}]\n"


def run(project, spec):
    project.write("evals/bot.py", "def answer(text):\n    return 'Within 30 days.'\n")
    project.write("evals/support.eval.yaml", spec)
    return project.run()


def test_the_first_spec_passes(project):
    finished = run(project, code_blocks(SPECS, "yaml")[0])
    assert (finished.code, set(finished.rows)) == (0, {"window", "greeting"})


def test_the_errors_are_those_shown(project):
    finished = run(project, code_blocks(SPECS, "yaml")[1])
    assert (finished.code, finished.stderr) == (2, code_blocks(SPECS, "text")[0])


def test_the_table_of_placeholders():
    section = (REPOSITORY / SPECS).read_text().partition("For the row `")[2].partition("\n## ")[0]
    row = json.loads(section.partition("`")[0])
    examples = re.findall(r"^\| `(.*)` \| `(.*)` \|$", section, re.M)
    assert examples
    for value, result in examples:
        assert Template(value.replace("\\|", "|")).render({**row, "row": row}) == json.loads(result)


@pytest.mark.parametrize(("page", "section"), [(SPECS, Spec), (DATASETS, DatasetSpec)])
def test_every_key_is_documented(page, section):
    text = (REPOSITORY / page).read_text()
    assert [key for key in section.__struct_fields__ if f"`{key}`" not in text] == []


@pytest.mark.parametrize(
    ("dataset", "ids"),
    [
        ("dataset: rows.jsonl", {"window", "greeting"}),
        *zip(code_blocks(DATASETS, "yaml"), [{"001"}, {"after-14", "after-30"}], strict=True),
    ],
)
def test_the_datasets_run(project, dataset, ids):
    for name, language in (("rows.jsonl", "jsonl"), ("questions.csv", "csv"), ("source.py", "python")):
        project.write(f"evals/{name}", code_blocks(DATASETS, language)[0])
    finished = run(project, HEAD + dataset)
    assert (finished.code, set(finished.rows)) == (0, ids)
