"""Digests that tell what has changed since another run: a question, its checks, the agent's files."""

import glob
import os
from collections.abc import Iterable, Iterator
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

import msgspec

from evalkit.assertions.base import Assertion
from evalkit.assertions.formulas import gradable_fields
from evalkit.errors import EvalkitError
from evalkit.runner.job import Job
from evalkit.runs.run import PLAN, SAMPLES
from evalkit.spec.rows import CONTRACT
from evalkit.spec.suite import Row, Suite

_encode = msgspec.json.Encoder(enc_hook=str, order="deterministic").encode
_NOT_SOURCE = {".git", ".evalkit", ".venv", "__pycache__", "node_modules", ".pytest_cache"}


def digest(value: Any) -> str:
    return sha256(_encode(value)).hexdigest()[:16]


def question_digest(row: Row) -> str:
    get = row.fields.get
    return digest((get("input"), get("messages"), get("turns"), row.user, _attachment_names(row)))


def grading_digests(row: Row, assertions: tuple[Assertion, ...], suite: Suite) -> tuple[str, str]:
    """Of the checks; and, where they read them, of the further fields that were recorded with the answers."""
    checks, observed = _checks(row, assertions, suite), ""
    if row.recordings:
        bare = Row(row.id, row.line, {name: row.fields[name] for name in CONTRACT if name in row.fields})
        with_fields, checks = checks, _checks(bare, assertions, suite)
        if with_fields != checks:
            lines = (gradable_fields(line, suite) for line in (row, *row.later_lines))
            observed = digest([{name: line[name] for name in line if name not in CONTRACT} for line in lines])
    return digest((row.expected, checks, suite.spec.prices)), observed


def _checks(row: Row, assertions: tuple[Assertion, ...], suite: Suite) -> list[Any]:
    return [(check.key, check, check.fingerprint(row, suite)) for check in assertions]


def spec_digest(job: Job) -> str:
    """The spec, its rows in any order, and the models that the environment chose."""
    whole = sha256(_encode((job.suite.digest, job.suite.spec.judge, job.suite.spec.embeddings)))
    for row in sorted(job.rows, key=lambda row: row.id):
        fields = (
            {**row.fields, "attachments": _attachment_names(row)}
            if "attachments" in row.fields
            else row.fields
        )
        whole.update(_encode((row.id, fields, row.recordings)))
    return whole.hexdigest()[:16]


def agent_digest(job: Job, root: Path) -> str:
    """The files that the spec itself names: the agent's, its prompts, scorers and attachments."""
    agent, folder = job.suite.spec.agent, job.suite.folder
    entries = [
        agent.python,
        agent.setup,
        *(e for check in job.awaited_checks for e in check.python_entries()),
    ]
    sources = [entry.rpartition(":")[0] for entry in entries if entry]
    names = [s if s.endswith(".py") else s.replace(".", "/") + ".py" for s in sources]
    names += [name for name in (agent.system, agent.prompt, *(agent.command or ())) if name]
    paths = {base / name for name in names for base in (folder, root) if not os.path.isabs(name)}  # noqa: PTH117
    paths |= {Path(name) for row in job.rows for name in row.fields.get("attachments", ())}
    # os.path takes a prompt of any length as a name, where Path raises.
    return _files_digest(filter(os.path.isfile, paths), folder)


def paths_digest(suite: Suite) -> str:
    found: set[Path] = set()
    for number, pattern in enumerate(suite.spec.paths):
        matches = set(_source_files(suite.folder, pattern))
        if not matches:
            raise EvalkitError(
                f"{suite.where('paths', number)}: '{pattern}' matches no file, so changes there would go"
                " unchecked. Paths are relative to the spec, as in ../src/**."
            )
        found |= matches
    return _files_digest(found, suite.folder)


def _attachment_names(row: Row) -> list[str]:
    """Their folders differ from machine to machine."""
    return [Path(path).name for path in row.fields.get("attachments", ())]


def _source_files(folder: Path, pattern: str) -> Iterator[Path]:
    for name in glob.iglob(pattern, root_dir=folder, recursive=True, include_hidden=True):  # noqa: PTH207
        path = folder / name
        if _NOT_SOURCE.isdisjoint(Path(name).parts):
            if path.is_dir() and not pattern.endswith("**"):
                yield from _source_files(path, "**")
            elif path.is_file() and not _in_run_folder(path):
                yield path


def _in_run_folder(path: Path) -> bool:
    return path.with_name(PLAN).is_file() and path.with_name(SAMPLES).is_file()


def _files_digest(paths: Iterable[Path], folder: Path) -> str:
    contents = {}
    for path in paths:
        try:
            with path.open("rb") as file:
                contents[ascii(os.path.relpath(path, folder))] = file_digest(file, sha256).hexdigest()
        except OSError as error:
            raise EvalkitError(f"{path} cannot be read: {error.strerror}.") from None
    return digest(contents)
