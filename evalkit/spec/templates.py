"""`{{ … }}` in a spec's values. What a placeholder gives is never itself rendered."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from evalkit.spec.expressions import Expression, TemplateError
from evalkit.spec.scalars import described
from evalkit.spec.suite import Row
from evalkit.text import as_text

__all__ = ["Expression", "Template", "TemplateError", "scope"]

_STATEMENT = re.compile(r"\{%[-+]?\s*(if|for|set|raw|macro|include)\b")
# Inside a placeholder, quoted text and the braces of a mapping do not end it.
_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|[{}'"]""", re.DOTALL)

_Renderer = Callable[[Mapping[str, Any]], Any]


def scope(row: Row, variant: str | None) -> Mapping[str, Any]:
    variables = {**row.fields, "row": row.fields}
    if variant is not None or "variant" not in variables:
        variables["variant"] = variant
    if variables.get("input") is None:
        variables["input"] = row.input
    return variables


class Template:
    """Any JSON value, with placeholders in its texts and keys. `fields` are those that they name.

    In the outermost mappings, the values of the `verbatim` keys are left as they are.
    """

    def __init__(self, value: Any, verbatim: Collection[str] = ()) -> None:
        self.fields: set[str] = set()
        self._placeholders = 0
        self.render: _Renderer = self._compile(value, verbatim)
        self.constant: bool = not self._placeholders

    def _compile(self, value: Any, verbatim: Collection[str] = ()) -> _Renderer:
        before = self._placeholders
        render: _Renderer | None = None
        if isinstance(value, str):
            render = self._text(value)
        elif isinstance(value, list):
            items = [self._compile(item, verbatim) for item in value]
            render = lambda scope: [item(scope) for item in items]  # noqa: E731
        elif isinstance(value, dict):
            pairs = [
                (self._compile(key), _fixed(item) if key in verbatim else self._compile(item))
                for key, item in value.items()
            ]
            render = lambda scope: {as_text(key(scope)): item(scope) for key, item in pairs}  # noqa: E731
        return render if render and self._placeholders > before else _fixed(value)

    def _text(self, text: str) -> _Renderer:
        parts = _split(text)
        for part in parts:
            if isinstance(part, Expression):
                self._placeholders += 1
                self.fields |= part.fields
        if len(parts) == 1 and isinstance(parts[0], Expression):
            return parts[0].evaluate
        return lambda scope: "".join(
            [part if isinstance(part, str) else _in_text(part, scope) for part in parts]
        )


def _fixed(value: Any) -> _Renderer:
    return lambda _: value


def _in_text(expression: Expression, scope: Mapping[str, Any]) -> str:
    value = expression.evaluate(scope)
    if value is None:
        raise TemplateError(f"{described(expression.source)} is null. Fill it in, or add: or ''")
    return as_text(value)


def _split(text: str) -> list[str | Expression]:
    parts: list[str | Expression] = []
    position = 0
    while position < len(text):
        start = text.find("{{", position)
        if literal := text[position : start if start >= 0 else None]:
            if statement := _STATEMENT.search(literal):
                raise TemplateError(
                    f"{{% {statement[1]} %}} is not supported. Use an expression, "
                    "such as {{ a if b else c }} or {{ items | join(', ') }}"
                )
            parts.append(literal)
        if start < 0:
            break
        end = _placeholder_end(text, start)
        parts.append(Expression(text[start + 2 : end]))
        position = end + 2
    return parts


def _placeholder_end(text: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(text, start + 2):
        if token[0] in ("'", '"'):
            break
        if depth == 0 and text.startswith("}}", token.start()):
            return token.start()
        depth += {"{": 1, "}": -1}.get(token[0], 0)
    raise TemplateError(
        f"the placeholder {described(text[start:])} is not closed. "
        "For the braces themselves, write {{ '{{' }}"
    )
