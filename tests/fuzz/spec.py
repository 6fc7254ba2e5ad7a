"""Fuzzes the spec reader, through to binding. Anything but an EvalkitError is a fault.

pip install atheris && python -m tests.fuzz.spec -max_total_time=600
"""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["evalkit"]):
    import evalkit.spec.sandbox  # noqa: F401 - otherwise imported late, and not instrumented
    from evalkit.assertions.registry import ASSERTIONS
    from evalkit.errors import EvalkitError
    from evalkit.spec.binding import bind
    from evalkit.spec.datasets import load_dataset
    from evalkit.spec.load import load_suites

HEAD = """agent: {python: "a.py:f"}
judge: {model: m}
dataset:
  - {id: 1, input: hi, expected: 1.10, n: "3", tags: [a], meta: {items: [1, True]}}
  - {messages: [{role: user, content: x}], expected: '["a"]', assertions: [{contains: NULL}]}
"""
SEEDS = [
    *(
        f"{HEAD}assertions:\n  - {key}: {argument}\n    weight: 0.50\n"
        for key in ASSERTIONS
        for argument in ("true", '"{{ expected }}"', "[1, {name: a}]", "{a: 1}")
    ),
    HEAD + "assertions:\n- &a {equals: \"{{ (n * 2) ~ row.input | upper }} {{ {'a': [1]} }}\", when: n > 2}\n"
    "- {<<: *a, name: b, when: meta.items}\n- not_empty: yes\n",
    "name: x\nagent:\n  http: {url: u, body: {q: '{{ input }}'}, headers: {a: 1}}\n  timeout: 1e3\n"
    "dataset: {path: d.csv, input: q, take: 2}\nsamples: auto\nmodels: [default]\nenv: [A]\n"
    "prices: {m: {input: 1, output: 2}}\ngate: {min_score: 0.70, accept: {1: !!str why}, must_pass: [a]}\n",
    "agent: {recorded: out}\ndataset:\n- {id: a, input: |\n    x, out: y}\n- {user: {goal: g}, turns: [a]}\n",
]


def read(data, folder):
    (folder / "a.eval.yaml").write_bytes(data)
    with suppress(EvalkitError):
        for suite in load_suites(["a.eval.yaml"], folder):
            # A path that the fuzzer made up could name any file on the machine.
            if suite.inline:
                bind(suite, load_dataset(suite, folder), None)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        corpus = Path(name, "corpus")
        corpus.mkdir()
        for number, seed in enumerate(SEEDS):
            (corpus / str(number)).write_text(seed)
        atheris.Setup([*sys.argv, "-timeout=10", str(corpus)], lambda data: read(data, Path(name)))
        atheris.Fuzz()
