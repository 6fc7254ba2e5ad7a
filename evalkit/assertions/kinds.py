"""Options and arguments that several assertions share."""

import re
from typing import Annotated, Literal

from msgspec import Meta, field

from evalkit.assertions.base import Case, Check
from evalkit.errors import Undecided
from evalkit.spec.sections import doc
from evalkit.text import counted, preview

Bound = Annotated[int, Meta(ge=0)] | None
Range = tuple[Bound, Bound]
Yes = Annotated[bool, Meta(extra_json_schema={"const": True}), doc("Always true.")]

_ESCAPE = re.compile(r'\\(["\\nrt])')
_ESCAPED = {'"': '"', "\\": "\\", "n": "\n", "r": "\r", "t": "\t"}


class Flag(Check, kw_only=True):
    """An assertion with no argument."""

    value: Yes = True

    def __post_init__(self) -> None:
        require_true(self.key, self.value)


class TextCheck(Check, kw_only=True):
    """An assertion on what the agent said."""

    source: Annotated[
        Literal["output", "transcript"], doc("What is read: the output, or all that the agent said.")
    ] = field(default="output", name="in")

    def read(self, case: Case) -> str:
        response = case.response
        text = response.output
        if not isinstance(text, str):
            # JSON's escapes would glue an "n" to the first word of each line.
            text = _ESCAPE.sub(lambda escape: _ESCAPED[escape[1]], response.text)
        if self.source == "output" or not response.messages:
            return text
        said = [m.content for m in response.messages if m.role == "assistant" and m.content]
        if "messages" in case.row.fields and case.services.suite.spec.agent.recorded != "messages":
            # The row's own history comes back in a transcript, but the agent did not say it.
            history = case.row.fields["messages"] or ()
            given = [m["content"] for m in history if m.get("role") == "assistant" and m.get("content")]
            if said[: len(given)] == given:
                del said[: len(given)]
        if text and said[-1:] != [response.text]:
            said.append(text)
        return "\n".join(said)


def require_true(key: str, value: object) -> None:
    if value is False:
        raise ValueError(
            f"{key} cannot be false. For the opposite, write `{key}: true` and add `negate: true`."
        )


def require_some(key: str, items: object, noun: str) -> None:
    if not items:
        raise ValueError(
            f"{key} has an empty {noun}, so it would check nothing. "
            "Give it a value, or skip such rows with `when`."
        )


def require_ordered(key: str, bounds: Range) -> None:
    low, high = bounds
    if low is not None and high is not None and low > high:
        raise ValueError(f"{key} is [min, max], but {low} is more than {high}.")


def within(number: int, bounds: Range) -> bool:
    low, high = bounds
    return (low is None or number >= low) and (high is None or number <= high)


def is_unbounded(bounds: Range) -> bool:
    return not bounds[0] and bounds[1] is None


def describe_range(bounds: Range, noun: str) -> str:
    low, high = bounds
    if high is None:
        return f"at least {counted(low or 0, noun)}"
    lead = "at most" if low is None else "exactly" if low == high else f"{low:,} to"
    return f"{lead} {counted(high, noun)}"


def quoted(value: object, limit: int = 200) -> str:
    """A preview in which text can be told from other values."""
    return f'"{preview(value, limit)}"' if isinstance(value, str) else preview(value, limit)


def listed(items: list[str], most: int = 8) -> str:
    shown = ", ".join(quoted(item, 80) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def one_or_more(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def unreported(what: str, remedy: str) -> Undecided:
    return Undecided(f"The agent did not report {what}. Have it return {remedy}.")
