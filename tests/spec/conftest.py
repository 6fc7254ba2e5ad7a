from textwrap import dedent

import pytest

from evalkit.errors import EvalkitError
from evalkit.spec.binding import bind
from evalkit.spec.datasets import load_dataset
from evalkit.spec.load import load_suites


class Reader:
    """Reads evals/a.eval.yaml. A spec given here gets an agent and a dataset, at its end, if it has none."""

    def __init__(self, project):
        self.project = project

    def suite(self, spec="", dataset="[{input: hi}]"):
        spec = dedent(spec).strip("\n") + "\n"
        for key, default in (("agent", "{python: 'a.py:f'}"), ("dataset", dataset)):
            if f"\n{key}:" not in "\n" + spec:
                spec += f"{key}: {default}\n"
        self.project.write("evals/a.eval.yaml", spec)
        (suite,) = load_suites([], self.project.root)
        return suite

    def _loaded(self, content, suffix, spec, **options):
        self.project.write(f"evals/d.{suffix}", content)
        suite = self.suite(spec, f"d.{suffix}")
        return suite, load_dataset(suite, self.project.root, **options)

    def rows(self, content, suffix="jsonl", spec="", **options):
        return self._loaded(content, suffix, spec, **options)[1].rows

    def fields(self, *args, **options):
        return [row.fields for row in self.rows(*args, **options)]

    def bound(self, assertions, content, suffix="jsonl", spec="", variant=None):
        return bind(*self._loaded(content, suffix, f"assertions: {assertions}\n{spec}"), variant)

    def names(self, *args, **options):
        return [[assertion.name for assertion in row] for row in self.bound(*args, **options)]


@pytest.fixture
def read(project):
    return Reader(project)


@pytest.fixture
def refusal():
    """The message with which a call is refused."""

    def message(function, *args, **options):
        with pytest.raises(EvalkitError) as caught:
            function(*args, **options)
        return str(caught.value)

    return message
