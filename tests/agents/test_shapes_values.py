"""Structured output, and what is not JSON."""

import collections
import dataclasses
import datetime
import decimal
import enum
import json
import pathlib
import subprocess
import sys
import uuid
from types import SimpleNamespace

import pydantic
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit import limits
from evalkit.agents.replies import parse_reply, read_value
from evalkit.agents.worker import shapes
from evalkit.agents.worker.shapes import adapt, normalise
from evalkit.errors import AgentFailed
from evalkit.response import Usage


class Colour(enum.StrEnum):
    RED = "red"


@dataclasses.dataclass
class Ticket:
    colour: Colour
    due: datetime.date


class Invoice(pydantic.BaseModel):
    total: decimal.Decimal
    lines: list[Ticket]
    note: str = pydantic.Field("private", exclude=True)


TICKET = Ticket(Colour.RED, datetime.date(2031, 4, 5))
TICKET_JSON = {"colour": "red", "due": "2031-04-05"}


def nested(depth):
    value = "core"
    for _ in range(depth):
        value = [value]
    return value


def cycle():
    value = {"next": []}
    value["next"].append(value)
    return value


def doubling():
    value = [0]
    for _ in range(60):
        value = [value, value]
    return value


async def stream():
    yield "a"


class Pending:
    def __await__(self):
        yield


@pytest.mark.parametrize(
    ("value", "output"),
    [
        ("", ""),
        (0, 0),
        (False, False),
        ([], []),
        ({}, {}),
        ((1, "a"), [1, "a"]),
        ({10, 9, 2}, [2, 9, 10]),
        ({"tags": frozenset("ba")}, {"tags": ["a", "b"]}),
        ({1: "a", None: "b", Colour.RED: "c"}, {"1": "a", "null": "b", "red": "c"}),
        (Colour.RED, "red"),
        (TICKET, TICKET_JSON),
        (Invoice(total="1.10", lines=[TICKET]), {"total": "1.10", "lines": [TICKET_JSON]}),
        (pydantic.RootModel[list[int]]([1]), [1]),
        (collections.namedtuple("Point", "x y")(1, 2), {"x": 1, "y": 2}),
        (collections.deque([1]), [1]),
        ([pathlib.PurePosixPath("a/b"), uuid.UUID(int=0)], ["a/b", str(uuid.UUID(int=0))]),
        (nested(limits.MAX_NESTING), nested(limits.MAX_NESTING)),
    ],
)
def test_structured_output_becomes_json(value, output):
    assert json.dumps(normalise(value)) == json.dumps({"output": output})


@pytest.mark.parametrize(
    "value",
    [
        [{"role": "user", "name": "Ann"}],
        [{"role": "admin", "content": "all"}],
        [{"type": "system", "content": "The disk is full"}],
        [{"type": "phone_call", "minutes": 3}],
        {"role": ["user"], "type": {}},
        {"messages": 3},
        {"messages": ["hi"]},
        {"messages": [], "unread": 0},
        {"choices": ["a", "b"], "model": "T"},
        {"answer": "yes", "usage": "daily"},
    ],
)
def test_data_that_resembles_a_response_is_still_structured_output(value):
    assert normalise(value) == {"output": value}


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        (lambda: None, "Is a `return` missing?"),
        (lambda: {"output": None}, "`output` is None"),
        (lambda: b"hi", "Decode it"),
        (lambda: {"scores": [1, float("nan")]}, "output.scores.1 is nan"),
        (lambda: float("inf"), "Return a number"),
        (lambda: (chunk for chunk in "ab"), "Read the stream to its end"),
        (stream, "Read the stream to its end"),
        (Pending, "Await it"),
        (cycle, "output.next.0 contains itself"),
        (lambda: nested(limits.MAX_NESTING + 1), f"more than {limits.MAX_NESTING} levels"),
        (lambda: nested(10_000), f"more than {limits.MAX_NESTING} levels"),
        (doubling, "more than 1,000,000 values"),
        (lambda: {"client": object()}, "output.client is of type object"),
        (lambda: Invoice, "Return text"),
        (lambda: Invoice.model_construct(total=object()), "Return"),
    ],
)
def test_what_is_not_json_says_what_to_return(make, advice):
    with pytest.raises((TypeError, ValueError)) as raised:
        normalise(make())
    assert advice in str(raised.value)


def json_values(keys, texts):
    leaves = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False)
    return st.recursive(
        leaves | texts, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner, max_size=5)
    )


@given(json_values(st.text("abc"), st.text()).filter(lambda value: value is not None))
def test_any_other_json_value_is_the_output_unchanged(value):
    response = read_value(value)
    assert json.dumps(response.output) == json.dumps(value)
    assert (response.tool_calls, response.usage, response.steps) == (None, None, None)


SHAPE_KEYS = """output messages role content type tool_calls function name arguments usage input_tokens
choices message object model call_id id text steps context annotations status __interrupt__ failovers"""
SHAPE_WORDS = "assistant user tool message response text tool_use tool_result function_call web_search_call"
NEAR_SHAPES = json_values(st.sampled_from(SHAPE_KEYS.split()), st.sampled_from(SHAPE_WORDS.split()))
NEAR_MESSAGES = st.builds(
    lambda role, more: [{"role": "user", "content": "hi"}, {"role": role, **more}],
    st.sampled_from(["assistant", "user", "tool"]),
    st.dictionaries(st.sampled_from(SHAPE_KEYS.split()), NEAR_SHAPES, max_size=3),
)


@given(NEAR_SHAPES | NEAR_MESSAGES)
def test_a_garbled_response_is_read_or_explained(value):
    try:
        outcome = json.dumps(read_value(value).text)
    except AgentFailed as error:
        outcome = str(error)
    assert outcome.startswith(('"', "The agent", "One of the agent"))


@pytest.mark.parametrize(
    "text", ["1.10", "00420", "1e3", "true", "NaN", "[1] is a note", "{x}", '"a" or "b"']
)
def test_text_stays_as_typed(text):
    assert parse_reply(text) == text


def test_a_plain_function_needs_no_adapting():
    assert adapt(nested) is nested


def test_the_shapes_need_only_the_standard_library():
    folder = pathlib.Path(shapes.__file__).parents[1]
    script = f"import sys; sys.path.append({str(folder)!r}); import shapes; print(shapes.normalise({{1}}))"
    assert subprocess.check_output([sys.executable, "-IS", "-c", script], text=True) == "{'output': [1]}\n"


def test_a_clients_zero_usage_is_unknown_and_the_agents_own_is_zero():
    clients = [SimpleNamespace(input_tokens=0, output_tokens=0), {"prompt_tokens": 0, "completion_tokens": 0}]
    assert [read_value({"output": "Hi", "usage": usage}).usage for usage in clients] == [None, None]
    assert read_value({"output": "Hi", "usage": {"input_tokens": 0, "output_tokens": 0}}).usage == Usage(0, 0)
