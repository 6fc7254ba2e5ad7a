"""One Jinja expression over a row. A bare field is looked up without Jinja, which is slow to import."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import reduce
from typing import Any

from evalkit.errors import suggest
from evalkit.spec.cells import as_cell
from evalkit.spec.columns import find_column, listed
from evalkit.spec.scalars import described
from evalkit.text import preview

_BARE = re.compile(r"""[^\W\d]\w*(\.\w+|\['[^'\\]*'\]|\["[^"\\]*"\]|\[[0-9]{1,9}\])*""")
_STEP = re.compile(r"""'([^']*)'|"([^"]*)"|(\w+)""")
_KEYWORDS = {"true", "false", "none", "True", "False", "None", "null", "not"}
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


def _any_blank(paths: Iterable[tuple[str, ...]], variables: Mapping[str, Any]) -> bool:
    return any(reduce(_member, path, variables) in (_MISSING, None, "") for path in paths)


class Expression:
    """With `lenient`, as in `when`, a field that is missing is no error.

    `names` are its variables, `paths` all that it looks up in them, and `fields` those that may be the row's.
    `texts` are what it has in quotes.
    """

    def __init__(self, source: str, *, lenient: bool = False) -> None:
        self.source = source = source.strip()
        self._lenient = lenient
        self._path: tuple[str, ...] = ()
        self.texts: frozenset[str] = frozenset()
        if _BARE.fullmatch(source) and source not in _KEYWORDS:
            self._path = tuple("".join(step) for step in _STEP.findall(source))
            self.paths = frozenset([self._path])
        else:
            from evalkit.spec.sandbox import Compiled

            try:
                self._compiled = Compiled(source, _any_blank if lenient else None)
            except Exception as error:  # Jinja's own, or Python's for one that is nested too deeply
                raise TemplateError(
                    f"{described(source)} is not a valid expression: {_cause(error)}"
                ) from None
            self.paths, self.texts = self._compiled.paths, self._compiled.texts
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
            return self._compiled.evaluate(variables)
        except Exception as error:  # an expression can raise whatever its operations do
            for name in sorted(self.names - variables.keys()):
                if repr(name) in str(error):
                    raise TemplateError(self._lacking(name, scope, scope)) from None
            cause = _cause(error) + (self._not_numbers(scope) if isinstance(error, TypeError) else "")
            raise TemplateError(f"{described(self.source)} cannot be evaluated: {cause}") from None

    def _not_numbers(self, scope: Mapping[str, Any]) -> str:
        """For a cell such as `N/A` or `1,5` beside a number."""
        values = {".".join(path): reduce(_member, path, scope) for path in sorted(self.paths)}
        texts = [f"{name} is the text {described(v)}" for name, v in values.items() if isinstance(v, str)]
        return f". Here {' and '.join(texts)}; a number is written like 1234.5" if texts else ""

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
