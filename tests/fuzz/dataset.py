"""Fuzzes the dataset readers, through to binding. Anything but an EvalkitError is a fault.

pip install atheris && python -m tests.fuzz.dataset -max_total_time=600
"""

import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris
import msgspec

with atheris.instrument_imports(include=["evalkit"]):
    from evalkit.errors import EvalkitError
    from evalkit.spec.binding import bind
    from evalkit.spec.datasets import load_dataset
    from evalkit.spec.load import load_suites

CHECKS = """
assertions:
  - not_empty: true
  - {contains_any: "{{ expected }}", when: expected}
  - {length_between: [1, "{{ n }}"], when: n > 2}
"""
SPECS = [
    "agent: {python: 'a.py:f'}\ndataset: d.csv" + CHECKS,
    "agent: {recorded: messages}\ndataset: {path: d.csv, expected: meta.a, take: 2}" + CHECKS,
]
ROWS = [
    {"id": "a", "input": "hi \U0001f600", "expected": ["x", 1.5], "n": 3, "tags": "a,b", "attachments": []},
    {"messages": [{"role": "user", "content": "x"}], "meta": {"a": 1}, "assertions": [{"contains": 1}]},
    {"turns": ["a"], "user": {"goal": "g", "max_turns": 2}, "Expected": "no"},
]
TABLE = (
    "Title\n\nid,Input,expected,n,messages,assertions,meta.a\n"
    'a,"x, ""y""",00420,3,"[{""role"":""user"",""content"":""x""}]","[{""equals"":1.10}]",1\n,b,,,,,\n'
)
SEEDS = {
    ".jsonl": "\n".join(map(json.dumps, ROWS)),
    ".json": json.dumps(ROWS, indent=1),
    ".csv": TABLE,
    ".tsv": TABLE.replace(",", "\t"),
    ".yaml": "- &a {input: 1.10, expected: [True, 0.50], n: 03, meta: {a: NULL}}\n- {<<: *a, id: 1}\n"
    + "".join(f"- {json.dumps(row, ensure_ascii=False)}\n" for row in ROWS),
}


def read(data, folder, suites):
    """The first byte chooses the format and the spec."""
    choice = data[0] if data else 0
    path = folder / f"d{list(SEEDS)[choice % len(SEEDS)]}"
    path.write_bytes(data[1:])
    suite = suites[choice % len(suites)]
    with suppress(EvalkitError):
        dataset = load_dataset(suite, folder, override=path)
        msgspec.json.encode([[row.id, row.fields, row.recordings] for row in dataset.rows], enc_hook=float)
        bind(suite, dataset, None)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder, corpus = Path(name), Path(name, "corpus")
        corpus.mkdir()
        for number, spec in enumerate(SPECS):
            (folder / f"{number}.eval.yaml").write_text(spec)
        for number, seed in enumerate([*SEEDS.values()] * len(SPECS)):
            (corpus / str(number)).write_bytes(bytes([number]) + seed.encode())
        suites = load_suites(["."], folder)
        atheris.Setup([*sys.argv, "-timeout=10", str(corpus)], lambda data: read(data, folder, suites))
        atheris.Fuzz()
