"""One entry of the list that `tool_calls` and `trajectory` take."""

from typing import Annotated, Any

from msgspec import Struct

from evalkit.assertions.base import Case
from evalkit.assertions.formulas import formula
from evalkit.assertions.values import Comparison
from evalkit.response import ToolCall
from evalkit.spec.sections import Name, doc
from evalkit.spec.templates import TemplateError, scope
from evalkit.text import preview


class ExpectedCall(Struct, forbid_unknown_fields=True):
    """A call that the agent should make."""

    name: Annotated[Name, doc("The tool's name.")]
    arguments: Annotated[
        dict[str, Any] | None, doc("Arguments that the call must have. It may have others, unless `exact`.")
    ] = None
    where: Annotated[Name | None, doc("An expression over `arguments` that must hold.")] = None

    def __str__(self) -> str:
        arguments = f"({preview(self.arguments, 80)})" if self.arguments else ""
        condition = f" where {preview(self.where, 120)}" if self.where else ""
        return preview(self.name, 80) + arguments + condition

    def needs_arguments(self, comparison: Comparison) -> bool:
        return bool(self.where or self.arguments or (self.arguments is not None and not comparison.subset))

    def accepts(self, call: ToolCall, comparison: Comparison, case: Case) -> bool:
        """Of a call with the right name. One whose arguments were not reported is never accepted on trust."""
        if call.arguments is None:
            return not self.needs_arguments(comparison)
        if self.arguments is not None and not comparison.same(self.arguments, call.arguments):
            return False
        return self.where is None or self._where_problem(self.where, call, case) is None

    def objection(self, call: ToolCall, comparison: Comparison, case: Case) -> str:
        """Why a call with the right name is not accepted."""
        if call.arguments is None:
            return "the arguments were not reported"
        if self.arguments is not None and not comparison.same(self.arguments, call.arguments):
            return comparison.difference(self.arguments, call.arguments, "arguments")
        assert self.where
        return f"the arguments are {preview(call.arguments)}{self._where_problem(self.where, call, case)}"

    @staticmethod
    def _where_problem(where: str, call: ToolCall, case: Case) -> str | None:
        try:
            holds = formula(where).evaluate({**scope(case.row, case.variant), "arguments": call.arguments})
        except TemplateError as error:  # the call lacks the argument, or it has another type
            return f" ({error})"
        return None if holds else ""
