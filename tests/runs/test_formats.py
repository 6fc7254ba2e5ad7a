"""Runs that earlier releases stored. Never edit them: a new format gets a folder of its own."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from evalkit.runs.records import FORMAT, RowRecord, Sample
from evalkit.runs.run import BASELINE, ROWS, SAMPLES, Run
from tests.support.project import read_jsonl


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, project):
    shutil.copytree(Path(__file__).with_name(f"format-{request.param}"), project.root, dirs_exist_ok=True)
    return project.root / "run"


def holds(read, written):
    """Whether nothing that was written has been lost. Fields may have been added."""
    if isinstance(written, dict):
        return all(key in read and holds(read[key], value) for key, value in written.items())
    if isinstance(written, list):
        return len(read) == len(written) and all(map(holds, read, written))
    return read == written


def test_it_opens_whole(stored):
    run = Run.open(stored)
    for name, record in (("run.json", run.plan), ("summary.json", run.summary)):
        assert holds(msgspec.to_builtins(record), json.loads((stored / name).read_text()))
    for name, kind in ((ROWS, RowRecord), (SAMPLES, Sample), (BASELINE, Sample)):
        records = [record for _, record in run.lines(name, kind)]
        assert holds(msgspec.to_builtins(records), read_jsonl(stored / name))


def test_it_still_serves_as_a_baseline(stored, project):
    assert project.run("--baseline", stored).code == 0
    agent = project.root / "evals/orders.py"
    agent.write_text(agent.read_text().replace('"Shipped."', '"Lost." if "1" in text else "Shipped."'))
    broken = project.run("--baseline", stored)
    assert (broken.code, broken.suite["regressions"], broken.suite["added"]) == (1, ["steady"], [])
