"""The Custom family: an expression, or a function of the user's."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from evalkit.assertions.base import PASSED, AwaitedCheck, Case, Check, Finding
from evalkit.assertions.formulas import fields_used, formula, gradable_fields, require_names
from evalkit.assertions.kinds import quoted, unreported
from evalkit.errors import AgentFailed, Undecided
from evalkit.response import Response
from evalkit.spec.sections import Name, Share, doc
from evalkit.spec.suite import Row, Suite
from evalkit.spec.templates import TemplateError, scope
from evalkit.text import as_text, preview

_GIVEN = (*Response.__struct_fields__, "response")


def _with_nulls(value: Any) -> Any:
    """A response as JSON in which every field is there, null where it was not reported."""
    if isinstance(value, Struct):
        return {name: _with_nulls(item) for name, item in msgspec.structs.asdict(value).items()}
    if isinstance(value, list) and value and isinstance(value[0], Struct):
        return [_with_nulls(item) for item in value]
    return value


def _priced(case: Case) -> Response:
    return msgspec.structs.replace(case.response, cost_usd=case.spend.agent_usd)


class Expr(Check, kw_only=True):
    """Passes when a sandboxed Jinja expression over the row and the response is true."""

    key = "expr"
    verbatim = ("value",)
    value: Annotated[Name, doc("Such as `output.total > 0 and usage.output_tokens < 500`, without braces.")]

    def __post_init__(self) -> None:
        formula(self.value)

    def describe(self) -> str:
        return f"satisfies `{preview(self.value, 120)}`"

    def validate(self, row: Row, suite: Suite) -> None:
        require_names(formula(self.value), _GIVEN, row)

    def cannot_fail(self) -> bool:
        expression = formula(self.value)
        try:
            return not expression.names and bool(expression.evaluate({}))
        except TemplateError:
            return False

    def fingerprint(self, row: Row, suite: Suite) -> Any:
        return fields_used(formula(self.value), set(_GIVEN) - {"context"}, row, suite)

    def check(self, case: Case) -> Finding:
        expression = formula(self.value)
        variables = dict(scope(case.row, case.variant))
        for name in expression.names:
            if name in _GIVEN:
                variables[name] = self._evidence(name, case)
        try:
            if result := expression.evaluate(variables):
                return PASSED
        except TemplateError as error:
            raise Undecided(str(error)) from None
        used = [
            f"{name} = {quoted(variables[name], 120)}" for name in sorted(expression.names & variables.keys())
        ]
        return Finding(
            False,
            f"Expected `{preview(self.value)}` to be true; found {quoted(result)}"
            + (f", with {', '.join(used)}" if used else ""),
        )

    @staticmethod
    def _evidence(name: str, case: Case) -> Any:
        """What was not reported is left out, so that an expression cannot take it for zero."""
        if name == "output":
            return case.response.output
        if name == "response":
            return msgspec.to_builtins(_priced(case))
        value = case.spend.agent_usd if name == "cost_usd" else getattr(case.response, name)
        if name == "context" and value is None:
            value = case.row.fields.get(name)
        if value is None:
            shadowed = f" (the row's own field is `row.{name}`)" if name in case.row.fields else ""
            raise unreported(f"`{name}`, which the expression uses", f"`{name}`{shadowed}")
        return value if name == "context" else msgspec.to_builtins(value)


@lru_cache(maxsize=64)
def _digest(path: Path, changed: int) -> str:
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


@lru_cache(maxsize=64)
def _places(entry: str, folder: Path, root: Path) -> list[Path]:
    source = entry.rpartition(":")[0]
    module = source.replace(".", "/")
    files = [source] if source.endswith(".py") else [f"{module}.py", f"{module}/__init__.py"]
    return [base / file for base in (folder, root, root / "src") for file in files]


class Python(AwaitedCheck, kw_only=True):
    """Calls function(response, row) in the agent's environment, for a bool, a score or {score, reasoning}."""

    key = "python"
    verbatim = ("value",)
    value: Annotated[Name, doc("file.py:function, relative to the spec, or package.module:function.")]
    threshold: Annotated[Share, doc("The lowest score that passes.")] = 0.7

    def __post_init__(self) -> None:
        source, _, function = self.value.rpartition(":")
        if not (source and function.replace(".", "_").isidentifier()):
            raise ValueError(f"{quoted(self.value)} names no function. Write file.py:function.")

    def describe(self) -> str:
        return f"scores at least {self.threshold:g} by {preview(self.value, 120)}"

    def python_entries(self) -> list[str]:
        return [self.value]

    def cannot_fail(self) -> bool:
        return self.threshold == 0

    def fingerprint(self, row: Row, suite: Suite) -> Any:
        return [self._source_digest(suite), gradable_fields(row, suite)]

    def _source_digest(self, suite: Suite) -> str | None:
        """None for an installed package."""
        for path in _places(self.value, suite.folder, Path.cwd()):
            try:
                return _digest(path, path.stat().st_mtime_ns)
            except OSError:
                continue
        return None

    async def check(self, case: Case) -> Finding:
        row = {"id": case.row.id, "input": case.row.input, **case.row.fields}
        try:
            returned = await case.services.call_python(self.value, [_with_nulls(_priced(case)), row])
        except AgentFailed as error:
            raise Undecided(f"The scorer {preview(self.value)} failed. {error}") from None
        score, reasoning = returned, None
        if isinstance(returned, dict):
            score, reasoning = returned.get("score"), returned.get("reasoning")
        if not (isinstance(score, int | float) and 0 <= score <= 1):
            raise Undecided(
                f"The scorer {preview(self.value)} returned {quoted(returned)}. "
                "Return a bool, a score from 0 to 1, or {score, reasoning}."
            )
        passed = score >= self.threshold
        message = "" if passed else f"Expected a score of at least {self.threshold:g}; found {score:g}"
        return Finding(passed, message, float(score), "" if reasoning is None else as_text(reasoning))
