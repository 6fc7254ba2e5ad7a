"""Builds an assertion from its entry in a spec, and checks one response with it."""

from pathlib import Path

import msgspec

from evalkit.assertions.base import Case, Services
from evalkit.assertions.registry import ASSERTIONS
from evalkit.response import Response
from evalkit.runs.records import Spend
from evalkit.spec.sections import AgentSpec, Spec
from evalkit.spec.suite import Row, Suite


def suite_in(folder=Path("/nowhere"), **spec):
    spec = Spec(agent=AgentSpec(recorded="answer"), dataset=[], **spec)
    return Suite("demo", folder / "demo.eval.yaml", "demo.eval.yaml", spec, "", {})


def row_of(cells=False, **fields):
    return Row("a", 1, fields, cells=cells)


SUITE, ROW = suite_in(), row_of()


def build(entry, row=ROW, suite=SUITE):
    (key, value), *options = entry.items()
    try:
        assertion = msgspec.convert({"value": value, **dict(options)}, ASSERTIONS[key])
    except msgspec.ValidationError as error:
        raise ValueError(str(error)) from None
    assertion.validate(row, suite)
    return assertion


def case_of(output=None, row=ROW, suite=SUITE, **reported):
    response = msgspec.convert(reported, Response)
    response.output = output
    return Case(response, row, None, 0, Spend(agent_usd=response.cost_usd), Services(suite, None, None, None))


def check(entry, output=None, row=ROW, suite=SUITE, **reported):
    assertion = build(entry, row, suite)
    finding = assertion.check(case_of(output, row, suite, **reported))
    assert assertion.describe()
    assert finding.passed or ("Expected" in finding.message and "found" in finding.message)
    return finding


def passes(entry, output=None, **details):
    return check(entry, output, **details).passed
