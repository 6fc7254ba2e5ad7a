"""Spec files as checked suites."""

import os
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from evalkit.errors import EvalkitError, Problems
from evalkit.limits import MAX_SPEC_BYTES
from evalkit.masking import mask
from evalkit.spec.coercion import coerced
from evalkit.spec.crosschecks import cross_problems
from evalkit.spec.discovery import find_specs
from evalkit.spec.entries import Entry, entry_names, with_declared_types
from evalkit.spec.files import read_text, shown
from evalkit.spec.formats import yaml_records
from evalkit.spec.scalars import described, sentence
from evalkit.spec.sections import Spec
from evalkit.spec.suite import Suite, nearest_line
from evalkit.spec.validation import Finding, schema_problems
from evalkit.spec.yaml_reader import Document, read_yaml

_LINE_DEPTH = 6
_OPTIONAL = ("assertions", "gate", "judge", "embeddings", "models", "prices", "env", "paths")


def load_suites(paths: Sequence[str], root: Path) -> list[Suite]:
    """`paths` are specs, folders or globs. Raises Problems, with those of every spec."""
    suites: dict[str, Suite] = {}
    problems = []
    for path in find_specs(paths, root):
        try:
            suite = load_suite(path, shown(path, root))
        except EvalkitError as error:
            problems += error.problems if isinstance(error, Problems) else [str(error)]
            continue
        if (first := suites.setdefault(suite.name, suite)) is not suite:
            problems.append(
                f"{suite.where('name')}: {first.shown_path} is also named {described(suite.name)}. "
                "Give one of them another 'name:'."
            )
    if problems:
        raise Problems(problems)
    return list(suites.values())


def load_suite(path: Path, shown_path: str) -> Suite:
    text = read_text(path, shown_path, MAX_SPEC_BYTES)
    document = _only_document(text, shown_path)
    lines = document.lines
    # A section whose lines are all commented out is no section.
    written = {
        key: value for key, value in document.value.items() if value is not None or key not in _OPTIONAL
    }
    inline = []
    if isinstance(rows := written.get("dataset"), list):
        written["dataset"] = []  # rows are checked as those of any dataset are
        try:
            inline = yaml_records(
                ((nearest_line(lines, ("dataset", index)), row) for index, row in enumerate(rows)), shown_path
            )
        except Problems as error:
            document.problems += error.problems
    typed = coerced(written, Spec)
    findings = [*_assertion_and_schema_problems(written, typed), *cross_problems(typed)]
    located = sorted((nearest_line(lines, keys), problem) for keys, problem in findings)
    if problems := document.problems + [f"{shown_path}:{line}: {problem}" for line, problem in located]:
        raise Problems(problems)
    spec = _spec(typed, shown_path)
    name = mask(spec.name or path.name.lstrip(".").partition(".")[0])  # as stored runs have it
    return Suite(name, path, shown_path, spec, sha256(text.encode()).hexdigest(), lines, tuple(inline))


def _only_document(text: str, shown_path: str) -> Document:
    documents = read_yaml(text, shown_path, line_depth=_LINE_DEPTH) or [Document()]
    if len(documents) > 1:
        raise EvalkitError(
            f"{shown_path}:{documents[1].lines[()]}: a second YAML document starts here. "
            "Remove the '---' above it, or give it a file of its own."
        )
    if not isinstance(value := documents[0].value, dict):
        raise EvalkitError(
            f"{shown_path}:1: a spec is a mapping with agent, dataset and assertions, "
            f"but this is {described(value)}."
        )
    return documents[0]


def _assertion_and_schema_problems(written: dict[str, Any], typed: dict[str, Any]) -> Iterator[Finding]:
    """Also gives the assertions in `typed` their declared types."""
    nameless = set()
    listed = written.get("assertions")
    for index, entry in enumerate(listed if isinstance(listed, list) else ()):
        try:
            if not isinstance(entry, dict):
                raise ValueError(f"an assertion is like '- not_empty: true', but this is {described(entry)}")
            typed["assertions"][index] = with_declared_types(entry)
        except ValueError as error:
            nameless.add(("assertions", index))
            yield ("assertions", index), sentence(error)
    findings = [finding for finding in schema_problems(typed) if finding[0][:2] not in nameless]
    yield from findings
    faulty = nameless | {keys[:2] for keys, _ in findings}
    entries = enumerate(typed["assertions"] if isinstance(listed, list) else ())
    sound = {index: entry for index, entry in entries if ("assertions", index) not in faulty}
    for (index, entry), name in zip(sound.items(), entry_names(sound.values()), strict=True):
        try:
            Entry(entry, name)
        except ValueError as error:
            yield ("assertions", index), sentence(error)


def _spec(typed: dict[str, Any], shown_path: str) -> Spec:
    # Only an assertion has a use for how a number was typed.
    plain = msgspec.to_builtins(typed, enc_hook=float) | {"assertions": typed.get("assertions", [])}
    try:
        spec = msgspec.convert(plain, Spec)
    except msgspec.ValidationError as error:
        raise EvalkitError(f"{shown_path}:1: {error}.") from None
    for model, variable in (
        (spec.judge, "EVALKIT_JUDGE_MODEL"),
        (spec.embeddings, "EVALKIT_EMBEDDINGS_MODEL"),
    ):
        model.model = model.model or os.environ.get(variable, "").strip() or None
    return spec
