"""An agent that hands back the history it was given."""

import pytest

from evalkit.agents.base import Request
from evalkit.agents.history import without_history
from evalkit.agents.replies import read_value
from evalkit.spec.suite import Row
from tests.agents.kinds import by_row, command


def says(role, content, *tools):
    return {"role": role, "content": content, "tool_calls": [{"name": name} for name in tools]}


HISTORY = [says("user", "Refund me"), says("assistant", "Refunded.", "refund"), says("user", "Thanks")]
REPLY = says("assistant", "Bye.", "close")


@pytest.mark.parametrize(
    ("returned", "expected"),
    [
        ([*HISTORY, REPLY], ("Bye.", ["close"], 1)),
        (
            [says("system", "Be kind"), *HISTORY[:2], says("user", "Passage. Thanks"), REPLY],
            ("Bye.", ["close"], 1),
        ),
        (HISTORY, ("", [], 0)),
        ([HISTORY[-1], REPLY], ("Bye.", ["close"], 1)),
        ([REPLY, says("tool", "closed"), REPLY], ("Bye.", ["close", "close"], 2)),
        ({"messages": [*HISTORY, REPLY], "tool_calls": ["close"], "steps": 7}, ("Bye.", ["close"], 7)),
    ],
)
def test_only_what_follows_the_input_counts(returned, expected):
    row = Row("a", 1, {"messages": HISTORY})
    response = without_history(read_value(returned), Request(row, row.input, None, 0))
    assert (response.output, [call.name for call in response.tool_calls], response.steps) == expected


def test_a_conversations_steps_are_counted_once(project):
    agent = command(
        project, "print(json.dumps([*request['messages'], {'role': 'assistant', 'content': text}]))"
    )
    project.suite(agent, [{"id": "a", "turns": ["one", "two", "three"]}], samples=1)
    response = by_row(project.run())["a"]["response"]
    assert (response["steps"], len(response["messages"])) == (3, 6)
