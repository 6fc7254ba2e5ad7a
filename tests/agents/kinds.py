"""Helpers for the tests of the command, http and recorded agents."""

import sys
from textwrap import dedent

NO_LIMIT_ON_FAILURES = {"gate": {"min_score": 0}, "samples": 1}


def rows_named(*names):
    return [{"id": name, "input": name} for name in names]


def by_row(finished):
    assert (finished.folder / "samples.jsonl").exists(), finished.output
    return {sample["row"]: sample for sample in finished.samples}


def command(project, source, **settings):
    """A command agent in Python. `source` has the request as `request`, and its input as `text`."""
    opening = (
        "import json, os, subprocess, sys, time\nrequest = json.load(sys.stdin)\ntext = request['input']\n"
    )
    project.write("evals/program.py", opening + dedent(source))
    return {"command": [sys.executable, "-IS", "program.py"], **settings}


def everything_written(finished):
    files = [path for path in finished.folder.rglob("*") if path.is_file()]
    return finished.output + "".join(path.read_text(errors="replace") for path in files)


def run_measured(project):
    """Runs into the folder `measured`, for the peak memory in MiB."""
    return project.measured("--out", "measured")[1]
