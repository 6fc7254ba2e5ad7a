"""The Tools family's checks of one fact. `tool_calls` and `trajectory` are in `calls`."""

from typing import Annotated

from msgspec import Meta

from evalkit.assertions.base import PASSED, Case, Check, Finding
from evalkit.assertions.kinds import Flag, listed, one_or_more, quoted, require_some, unreported
from evalkit.response import ToolCall
from evalkit.spec.scalars import LIST_SEPARATOR
from evalkit.spec.sections import Name, doc
from evalkit.text import counted, preview

# Providers' words for the same ending.
_ENDINGS = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "completed": "stop",
    "max_tokens": "length",
    "max_output_tokens": "length",
    "tool_use": "tool_calls",
    "tool_call": "tool_calls",
    "function_call": "tool_calls",
}


def reported_calls(case: Case) -> list[ToolCall]:
    if (calls := case.response.tool_calls) is None:
        raise unreported("its tool calls", "`tool_calls` ([] when it called none) or its messages")
    return calls


def call_names(calls: list[ToolCall]) -> str:
    return f"calls to {listed([call.name for call in calls], 12)}" if calls else "no tool call"


def require_single(key: str, names: list[str]) -> None:
    """`refund, cancel` is no tool's name, so it would never be found called."""
    for name in names:
        if name != name.strip() or LIST_SEPARATOR.search(name):
            raise ValueError(
                f"{key} has {quoted(name)}, which is not one tool's name. "
                'Write several as a list, ["a", "b"], with no spaces around a name.'
            )


class ByName(Check, kw_only=True):
    trims_cells = True

    value: Annotated[str | list[str], doc("A tool's name, or a list of names. Provider-side tools count.")]

    def __post_init__(self) -> None:
        require_some(self.key, one_or_more(self.value), "list")
        require_some(self.key, all(name.strip() for name in one_or_more(self.value)), "name")
        require_single(self.key, one_or_more(self.value))
        if any("*" in name for name in one_or_more(self.value)):
            raise ValueError(f"{self.key} takes whole names. For globs, use `tool_calls` with `among`.")


class ToolCalled(ByName, kw_only=True):
    """Passes when the agent called this tool, or each of these."""

    key = "tool_called"

    def describe(self) -> str:
        return f"calls {listed(one_or_more(self.value))}"

    def check(self, case: Case) -> Finding:
        calls = reported_calls(case)
        called = {call.name for call in calls}
        if missing := [name for name in one_or_more(self.value) if name not in called]:
            return Finding(False, f"Expected a call to {listed(missing)}; found {call_names(calls)}")
        return PASSED


class ToolNotCalled(ByName, kw_only=True):
    """Passes when the agent did not call this tool, or any of these."""

    key = "tool_not_called"

    def describe(self) -> str:
        return f"does not call {listed(one_or_more(self.value))}"

    def check(self, case: Case) -> Finding:
        names = one_or_more(self.value)
        if made := [call for call in reported_calls(case) if call.name in names]:
            return Finding(False, f"Expected no call to {listed(names)}; found {call_names(made)}")
        return PASSED


class StepsBelow(Check, kw_only=True):
    """Passes when the agent took fewer steps than this."""

    key = "steps_below"
    value: Annotated[int, Meta(ge=1), doc("The limit, which is strict. A step is one call of the model.")]

    def describe(self) -> str:
        return f"takes fewer than {counted(self.value, 'step')}"

    def check(self, case: Case) -> Finding:
        if (steps := case.response.steps) is None:
            raise unreported("its steps", "`steps` or its messages")
        if steps < self.value:
            return PASSED
        return Finding(False, f"Expected fewer than {counted(self.value, 'step')}; found {steps:,}")


class NoPendingApprovals(Flag, kw_only=True):
    """Passes when the agent finished with nothing waiting for a person's approval."""

    key = "no_pending_approvals"

    def describe(self) -> str:
        return "leaves no approval pending"

    def check(self, case: Case) -> Finding:
        if (pending := case.response.pending_approvals) is None:
            raise unreported("its pending approvals", "`pending_approvals` ([] when there are none)")
        if pending:
            return Finding(False, f"Expected no pending approval; found {len(pending):,}: {preview(pending)}")
        return PASSED


class FinishReason(Check, kw_only=True):
    """Passes when the model stopped for this reason, in any provider's word for it."""

    key = "finish_reason"
    value: Annotated[Name, doc("Such as stop, length or tool_calls.")]

    def describe(self) -> str:
        return f"has the finish reason {quoted(self.value)}"

    def check(self, case: Case) -> Finding:
        if not (reason := case.response.finish_reason):
            raise unreported("why it finished", "`finish_reason`")
        found, expected = reason.lower(), self.value.lower()
        if _ENDINGS.get(found, found) == _ENDINGS.get(expected, expected):
            return PASSED
        return Finding(False, f"Expected the finish reason {quoted(self.value)}; found {quoted(reason)}")
