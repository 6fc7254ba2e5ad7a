"""What every assertion is made of."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from msgspec import Meta, Struct

from evalkit.response import Response
from evalkit.runs.records import Spend
from evalkit.spec.sections import ModelSpec, Name, doc
from evalkit.spec.suite import Row, Suite
from evalkit.text import preview

if TYPE_CHECKING:
    from evalkit.llm.models import Models
    from evalkit.llm.prices import Prices


@dataclass(frozen=True)
class Services:
    """What a suite's assertions and its agent may use."""

    suite: Suite
    models: "Models"
    prices: "Prices"
    # Calls `file.py:function` with JSON arguments in the agent's environment, for a JSON value.
    # Raises AgentFailed when the function raises, crashes or hangs.
    call_python: Callable[[str, list[Any]], Awaitable[Any]]


class Case(Struct, gc=False):
    """One sample, ready to be checked."""

    response: Response
    row: Row
    variant: str | None
    index: int  # part of the judge cache's key: one cached verdict is one draw
    spend: Spend  # agent_usd is set; model calls add themselves
    services: Services


class Finding(Struct, gc=False):
    passed: bool
    # Says what was expected and found, for a failure. Under `negate` the runner words it from `describe`.
    message: str = ""
    score: float | None = None  # None: 1 or 0
    reasoning: str = ""


PASSED = Finding(True)


class Assertion(Struct, kw_only=True, forbid_unknown_fields=True):
    """A subclass sets `key`, declares the key's argument as the field `value` and its options as others.

    Its docstring and its fields' descriptions become the schema. It is built once a row, with placeholders
    filled in and text made into the declared types. A ValueError from `__post_init__` is reported with
    file, line and row before any call is paid for.
    """

    key: ClassVar[str]
    # Fields that hold Jinja expressions or a scorer's path, in which `{{` is not a placeholder.
    verbatim: ClassVar[tuple[str, ...]] = ()
    # Whether spaces around a table's cell, which no spreadsheet shows, are left out of the argument.
    trims_cells: ClassVar[bool] = False

    name: Annotated[Name | None, doc("Shown in reports. Default: the assertion's key.")] = None
    weight: Annotated[float, Meta(ge=0), doc("Its weight in the sample's score.")] = 1
    prerequisite: Annotated[bool, doc("If it fails, the sample scores 0 and no judge is called.")] = False
    negate: Annotated[bool, doc("Pass where it would fail. An error stays an error.")] = False

    def describe(self) -> str:
        """What a pass means, such as `contains "refund"`."""
        value = getattr(self, "value", True)
        return self.key if value is True else f"{self.key}: {preview(value, 120)}"

    def validate(self, row: Row, suite: Suite) -> None:
        """Raises ValueError if the row or the spec lacks something that the check needs."""

    def cannot_fail(self) -> bool:
        """Whether every possible answer passes, as with `length_between: [0, null]`."""
        return False

    def fingerprint(self, row: Row, suite: Suite) -> Any:
        """Whatever decides the result besides this entry and the response, as JSON: a judge, a scorer's
        source, fields of the row. When it changes, the baseline is graded again."""
        return None


class Check(Assertion, kw_only=True):
    """Decided on the spot."""

    def check(self, case: Case) -> Finding:
        """Raises Undecided where the evidence is missing."""
        raise NotImplementedError


class AwaitedCheck(Assertion, kw_only=True):
    """Decided by another process or a model. These run after the others."""

    # Model calls for one sample. Above 0, the check is skipped once a prerequisite has failed.
    model_calls: ClassVar[int] = 0

    def models(self, suite: Suite) -> list[ModelSpec]:
        """The models that it calls, for `ping`, the check of keys and the check of prices."""
        return []

    def python_entries(self) -> list[str]:
        """The functions that it calls, which are loaded before any call is paid for."""
        return []

    async def check(self, case: Case) -> Finding:
        """Raises Undecided where no decision can be had."""
        raise NotImplementedError
