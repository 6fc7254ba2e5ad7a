"""One Jinja expression over a row. A bare field is looked up without Jinja, which is slow to import."""

import re
from collections.abc import Collection, Mapping
from functools import reduce
from typing import Any

from evalkit.errors import suggest
from evalkit.spec.cells import as_cell
from evalkit.spec.columns import find_column, listed
from evalkit.spec.scalars import described
from evalkit.text import preview

_BARE = re.compile(r"""[^\W\d]\w*(\.\w+|\['[^'\\]*'\]|\["[^"\\]*"\]|\[[0-9]{1,9}\])*""")
_STEP = re.compile(r"""'([^']*)'|"([^"]*)"|(\w+)""")
_KEYWORDS = {"true", "false", "none", "True", "False", "None", "not"}
_MISSING: Any = object()


class TemplateError(ValueError):
    pass


def _member(value: Any, key: str) -> Any:
    if isinstance(value, dict | Mapping):
        if key in value:
            return value[key]
        found = find_column(key, tuple(value))
        return _MISSING if found is None else value[found]
    if isinstance(value, list | tuple | str) and key.isdecimal() and len(key) < 10 and int(key) < len(value):
        return value[int(key)]
    return _MISSING


def has_path(scope: Mapping[str, Any], path: tuple[str, ...]) -> bool:
    return reduce(_member, path, scope) is not _MISSING


class Expression:
    """With `lenient`, as in `when`, a field that is missing is no error.

    `names` are its variables, `paths` all that it looks up in them, and `fields` those that may be the row's.
    """

    def __init__(self, source: str, *, lenient: bool = False) -> None:
        self.source = source = source.strip()
        self._lenient = lenient
        self._path: tuple[str, ...] = ()
        if _BARE.fullmatch(source) and source not in _KEYWORDS:
            self._path = tuple("".join(step) for step in _STEP.findall(source))
            self.paths = frozenset([self._path])
        else:
            from evalkit.spec.sandbox import Compiled

            try:
                self._compiled = Compiled(source, lenient)
            except Exception as error:  # Jinja's own, or Python's for one that is nested too deeply
                raise TemplateError(
                    f"{described(source)} is not a valid expression: {_cause(error)}"
                ) from None
            self.paths = self._compiled.paths
        self.names = frozenset(path[0] for path in self.paths)
        self.fields = self.names | {path[1] for path in self.paths if path[0] == "row" and path[1:]}

    @property
    def is_bare(self) -> bool:
        return bool(self._path)

    def evaluate(self, scope: Mapping[str, Any], switches: Collection[str] = ()) -> Any:
        """In the fields named by `switches`, the texts `false` and `0` are not true."""
        if not self._path:
            return self._computed(scope, switches)
        value: Any = scope
        for key in self._path:
            holder, value = value, _member(value, key)
            if value is _MISSING:
                if self._lenient:
                    return None
                raise TemplateError(self._lacking(key, holder, scope))
        return value

    def _computed(self, scope: Mapping[str, Any], switches: Collection[str]) -> Any:
        def picked(names: frozenset[str], holder: Mapping[str, Any]) -> dict[str, Any]:
            found = ((name, _member(holder, name)) for name in names)
            return {name: as_cell(value, name in switches) for name, value in found if value is not _MISSING}

        variables = picked(self.names, scope)
        if isinstance(row := variables.get("row"), dict):
            variables["row"] = row | picked(self.fields, row)
        try:
            return self._compiled(variables)
        except Exception as error:  # an expression can raise whatever its operations do
            if self._lenient and any(
                reduce(_member, path, scope) in (_MISSING, None, "") for path in self.paths
            ):
                return None  # `priority > 2`, on a row that has no priority
            for name in sorted(self.names - variables.keys()):
                if repr(name) in str(error):
                    raise TemplateError(self._lacking(name, scope, scope)) from None
            raise TemplateError(f"{described(self.source)} cannot be evaluated: {_cause(error)}") from None

    def _lacking(self, key: str, holder: Any, scope: Mapping[str, Any]) -> str:
        if not isinstance(holder, Mapping):
            return f"{described(self.source)} cannot be evaluated: {described(holder)} has no {key!r}"
        known = [name for name in holder if holder is not scope or name not in ("row", "variant")]
        inside = "" if holder is scope else f" in {described(self.source)}"
        return f"there is no field {described(key)}{inside}.{suggest(key, known)} Fields: {listed(known)}"


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError | MemoryError | SyntaxError):
        return "it is nested too deeply"
    return preview(getattr(error, "message", None) or str(error))
