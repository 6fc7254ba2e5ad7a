"""What differs between an agent, a scorer and a dataset function: the arguments and the result."""

from __future__ import annotations

import inspect
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, Callable

from .loading import LoadError
from .shapes import adapt, normalise

KEYWORDS = ("messages", "row", "attachments", "model", "provider", "sample")


class Role:
    def __init__(self, function: Any) -> None:
        if not callable(function):
            raise LoadError(f"It is a {type(function).__name__}, which cannot be called. Name a function.")
        self.function: Callable[..., Any] = function
        self.fields: list[str] = []  # of a request, those that the function takes

    @property
    def is_async(self) -> bool:
        targets = (self.function, type(self.function).__call__)
        return any(inspect.iscoroutinefunction(target) for target in targets)

    def call(self, payload: Any) -> Any:
        raise NotImplementedError

    def result(self, value: Any, payload: Any) -> Any:
        raise NotImplementedError

    def _require(self, count: int, usage: str) -> None:
        try:
            inspect.signature(self.function).bind(*[None] * count)
        except TypeError as error:
            raise LoadError(f"It is called as {usage}, but: {error}.") from None


class AgentRole(Role):
    def __init__(self, function: Any) -> None:
        if inspect.isclass(function):  # it would be constructed with the input, and graded by its fields
            raise LoadError("It is a class. Name a function, a callable instance, or an instance's method.")
        super().__init__(adapt(function))
        try:
            parameters = _parameters(self.function)
        except ValueError:  # a built-in
            parameters = [inspect.Parameter("input", inspect.Parameter.POSITIONAL_ONLY)]
        if not parameters or parameters[0].kind in (parameters[0].KEYWORD_ONLY, parameters[0].VAR_KEYWORD):
            raise LoadError("It takes no input. Give it a first parameter, as in `def answer(question):`.")
        first, *others = parameters
        named = {p.name: p for p in others if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)}
        self._required = [name for name, p in named.items() if p.default is p.empty]
        if unknown := [name for name in self._required if name not in KEYWORDS]:
            raise LoadError(
                f"It needs '{unknown[0]}', which evalkit cannot supply. After the input, it may declare"
                f" {', '.join(KEYWORDS)}; give any other parameter a default."
            )
        takes_all = any(p.kind is p.VAR_KEYWORD for p in others)
        self._first = first.name if first.name in ("messages", "row") else "input"
        self.fields = [self._first]
        self.fields += [name for name in KEYWORDS if name != first.name and (takes_all or name in named)]

    def call(self, payload: Any) -> Any:
        first = payload.pop(self._first)
        for name in ("model", "provider"):
            # The default variant leaves the function's own defaults in place.
            if payload.get(name, "") is None and name not in self._required:
                del payload[name]
        return self.function(first, **payload)

    def result(self, value: Any, payload: Any) -> Any:
        return normalise(value)


def _parameters(function: Any, depth: int = 5) -> list[inspect.Parameter]:
    """A decorator without functools.wraps shows only `*args, **kwargs`, but holds the function."""
    parameters = list(inspect.signature(function).parameters.values())
    if depth and [p.kind.name for p in parameters] == ["VAR_POSITIONAL", "VAR_KEYWORD"]:
        held = [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]
        wrapped = [each for each in held if inspect.isroutine(each) and each is not function]
        if len(wrapped) == 1:
            return _parameters(wrapped[0], depth - 1)
    return parameters


class _Fields(dict):  # type: ignore[type-arg]
    """Lets a scorer write `response.output` as well as `response["output"]`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no field '{name}', only {', '.join(self)}")
        return self[name]


class ScorerRole(Role):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._require(2, "function(response, row)")

    def call(self, payload: Any) -> Any:
        return self.function(*map(_Fields, payload))

    def result(self, value: Any, payload: Any) -> Any:
        return value


class DatasetRole(Role):
    def __init__(self, function: Any) -> None:
        super().__init__(function)
        self._require(0, "function(), with no argument")

    def call(self, payload: Any) -> Any:
        rows = self.function()
        if inspect.isasyncgen(rows):
            return _collect(rows, payload)
        # A generator's body runs here, so that what it raises is reported as the function's error.
        return list(islice(rows, payload)) if inspect.isgenerator(rows) else rows

    def result(self, value: Any, payload: Any) -> Any:
        if isinstance(value, (str, bytes, Mapping)) or not isinstance(value, Iterable):
            raise TypeError(f"It returned a {type(value).__name__}. Yield rows, or return a list of them.")
        return [dict(row) if hasattr(row, "keys") else row for row in islice(value, payload)]


async def _collect(rows: Any, take: int | None) -> list[Any]:
    collected = []
    async for row in rows:
        collected.append(row)
        if len(collected) == take:
            break
    return collected


ROLES: dict[str, type[Role]] = {"agent": AgentRole, "scorer": ScorerRole, "dataset": DatasetRole}
