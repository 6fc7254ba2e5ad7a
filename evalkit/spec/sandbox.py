"""Jinja, made safe for expressions over rows. Imported only when one is more than a bare field."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from typing import Any

from jinja2 import ChainableUndefined, StrictUndefined, Undefined, nodes
from jinja2.exceptions import SecurityError
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from evalkit.errors import suggest
from evalkit.limits import MAX_REPLY_BYTES
from evalkit.spec.cells import Cell, as_operands
from evalkit.spec.json_reader import read_json
from evalkit.text import as_text

MAX_REPEATED = 1_000_000  # characters
MAX_INTEGER_BITS = 10_000
_FILTERS_THAT_PAD = ("batch", "center", "indent", "pprint", "slice", "urlize", "wordwrap")
_LAZY_FILTERS = ("items", "map", "reject", "rejectattr", "reverse", "select", "selectattr", "unique")
_METHODS_THAT_PAD = {"center", "expandtabs", "ljust", "rjust", "to_bytes", "translate", "zfill"}
_WIDE_FORMAT = re.compile(r"%(\([^)]{0,100}\))?[-+ #0]{0,9}[0-9]{0,3}\.?([0-9]{4}|\*)")


def _within(size: float, limit: int) -> None:
    if size > limit:
        raise SecurityError("the result would be too large")


def _check_format(pattern: Any, *_: Any, **__: Any) -> None:
    _within(bool(_WIDE_FORMAT.search(str(pattern))), 0)


def _check_replace(text: Any, old: Any, new: Any, *_: Any, **__: Any) -> None:
    _within(len(str(text)) + str(text).count(str(old)) * len(str(new)), 2 * MAX_REPLY_BYTES)


def _join(items: Iterable[Any], separator: str = "") -> str:
    parts = [as_text(_json_value(item)) for item in items]
    _within(len(parts) * len(separator), MAX_REPLY_BYTES)
    return separator.join(parts)


def _checked(check: Callable[..., None], function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def guarded(*args: Any, **options: Any) -> Any:
        check(*args[hasattr(function, "jinja_pass_arg") :], **options)
        return function(*args, **options)

    return guarded


def _eager(function: Callable[..., Any]) -> Callable[..., Any]:
    """An iterator is true even when it is empty."""

    @wraps(function)
    def listed(*args: Any, **options: Any) -> Any:
        result = function(*args, **options)
        return list(result) if isinstance(result, Iterator) else result

    return listed


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(("+", "-", "*", "/", "//", "%", "**"))

    def __init__(self, undefined: type[Undefined]) -> None:
        super().__init__(undefined=undefined, optimized=False)
        self.globals.clear()
        filters: dict[str, Any] = self.filters
        for name in (*_FILTERS_THAT_PAD, "attr", "random"):
            del filters[name]
        filters.update({name: _eager(filters[name]) for name in _LAZY_FILTERS})
        filters["format"] = _checked(_check_format, filters["format"])
        filters["replace"] = _checked(_check_replace, filters["replace"])
        filters["round"] = _checked(
            lambda _, precision=0, *__, **___: _within(abs(precision), 100), filters["round"]
        )
        filters["join"] = lambda items, d="", attribute=None: _join(
            items if attribute is None else (self.getitem(item, attribute) for item in items), d
        )
        # Jinja's own is for web pages: it escapes apostrophes and ampersands.
        filters["tojson"] = lambda value: as_text([_json_value(value)])[1:-1]
        filters["fromjson"] = lambda text: read_json(str(text))
        filters["string"] = lambda value: str(as_text(_json_value(value)))

    def getitem(self, obj: Any, argument: Any) -> Any:
        """A key that is missing is never a method in disguise, even if it is called `items`."""
        if not isinstance(obj, Mapping):
            found = super().getitem(obj, argument)
            return self.undefined(obj=obj, name=argument) if callable(found) else found
        if argument in obj:
            return obj[argument]
        return self.undefined(f"there is no {argument!r}.{suggest(str(argument), map(str, obj))}")

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        padding = attr in _METHODS_THAT_PAD and callable(value)
        return not padding and super().is_safe_attribute(obj, attr, value)

    def wrap_str_format(self, value: Any) -> None:
        if isinstance(getattr(value, "__self__", None), str) and value.__name__.startswith("format"):
            raise SecurityError("use ~ or the format filter instead of .format()")

    def call(self, context: Context, function: Any, /, *args: Any, **options: Any) -> Any:
        if isinstance(text := getattr(function, "__self__", None), str):
            if function.__name__ == "join":
                return _join(*args, text)  # type: ignore[call-arg]
            if function.__name__ == "replace":
                _check_replace(text, *args)
        return super().call(context, function, *args, **options)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        left, right = as_operands(left, right)
        if operator == "%" and isinstance(left, str):
            _check_format(left)
        elif isinstance(left, int) and isinstance(right, int):
            if operator == "**" and abs(left) > 1:
                _within(left.bit_length() * right, MAX_INTEGER_BITS)
            elif operator == "*":
                _within(left.bit_length() + right.bit_length(), MAX_INTEGER_BITS)
        elif operator == "*":
            for repeated, times in ((left, right), (right, left)):
                if isinstance(repeated, str | bytes | list | tuple) and isinstance(times, int):
                    _within(len(str(repeated)) * times, MAX_REPEATED)
        return super().call_binop(context, operator, left, right)


class _KeysFirst(NodeTransformer):
    """Makes `a.b` mean `a["b"]`, unless it is called, and `null` mean `none`."""

    def visit_Name(self, node: nodes.Name) -> nodes.Node:
        return nodes.Const(None, lineno=node.lineno) if node.name == "null" else node

    def visit_Getattr(self, node: nodes.Getattr) -> nodes.Node:
        return nodes.Getitem(self.visit(node.node), nodes.Const(node.attr), "load", lineno=node.lineno)

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        method = node.node
        self.generic_visit(node)
        if isinstance(method, nodes.Getattr) and isinstance(node.node, nodes.Getitem):
            method.node, node.node = node.node.node, method
        return node


_STRICT, _LENIENT = _Sandbox(StrictUndefined), _Sandbox(ChainableUndefined)


Paths = frozenset[tuple[str, ...]]
_Evaluator = Callable[[dict[str, Any]], Any]


class Compiled:
    """Raises whatever Jinja, or the operation in the expression, raises.

    With `lacking`, it is a condition, in which a part that fails for lack of a value is false.
    """

    def __init__(self, source: str, lacking: Callable[[Paths, dict[str, Any]], bool] | None) -> None:
        self._lacking = lacking
        self._sandbox = _LENIENT if lacking else _STRICT
        parser = Parser(self._sandbox, source, state="variable")
        parsed = _KeysFirst().visit(parser.parse_expression())
        if not parser.stream.eos:
            parser.fail(f"unexpected {parser.stream.current.value!r}")
        self.paths = _paths(parsed)
        constants = (node.value for node in parsed.find_all(nodes.Const))
        self.texts = frozenset(text for text in constants if isinstance(text, str))
        self.evaluate = self._logic(parsed) if lacking else self._part(parsed)

    def _logic(self, node: nodes.Node) -> _Evaluator:
        """`priority > 2 or vip` holds for a VIP that has no priority."""
        if isinstance(node, nodes.Not):
            inner = self._logic(node.node)
            return lambda variables: not inner(variables)
        if not isinstance(node, nodes.And | nodes.Or):
            return self._part(node)
        left, right = self._logic(node.left), self._logic(node.right)
        if isinstance(node, nodes.And):
            return lambda variables: left(variables) and right(variables)
        return lambda variables: left(variables) or right(variables)

    def _part(self, node: nodes.Node) -> _Evaluator:
        tree = nodes.Template([nodes.Assign(nodes.Name("result", "store"), node, lineno=1)], lineno=1)
        tree.set_environment(self._sandbox)
        template, paths = self._sandbox.from_string(tree), _paths(node)

        def evaluate(variables: dict[str, Any]) -> Any:
            context = template.new_context(variables, shared=True)
            try:
                for _ in template.root_render_func(context):
                    pass
                result = context.vars["result"]
                # A condition needs only the truth, which a cell such as `FALSE` knows better than its text.
                return bool(result) if self._lacking else _json_value(result)
            except Exception:
                if self._lacking and self._lacking(paths, variables):
                    return False
                raise

        return evaluate


def _paths(node: nodes.Node) -> Paths:
    return frozenset(filter(None, map(_path, (node, *node.find_all((nodes.Name, nodes.Getitem))))))


def _path(node: nodes.Node) -> tuple[str, ...]:
    """`("a", "b")` for `a.b`; nothing where a step is computed."""
    if isinstance(node, nodes.Name):
        return (node.name,) if node.ctx == "load" else ()
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const) and (start := _path(node.node)):
        return (*start, str(node.arg.value))
    return ()


def _json_value(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, str):
        return str.__str__(value) if isinstance(value, Cell) or hasattr(value, "__html__") else value
    if isinstance(value, Undefined):
        value._fail_with_undefined_error()
    if isinstance(value, Mapping):
        return {str(key): _json_value(item) for key, item in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return [_json_value(item) for item in value]
    raise TypeError(f"it gives a {type(value).__name__}, which is not a JSON value")
