"""Dot paths into JSON values: `order.items.0.sku`, or `order.items[0].sku`."""

import re
from typing import Any

_INDEX = re.compile(r"(-?[0-9]{1,18})(?=$|[.\[])|\[(-?[0-9]{1,18})\]")
_END_OF_KEY = re.compile(r"[.\[]")


def lookup(value: Any, path: str) -> Any:
    """Raises KeyError. A negative index counts from the end, and a key may itself hold dots."""
    if isinstance(value, dict):
        if path in value:
            return value[path]
        for step in _END_OF_KEY.finditer(path):
            key = path[: step.start()]
            if key in value:
                try:
                    return lookup(value[key], path[step.start() :].removeprefix("."))
                except KeyError:
                    continue
    elif isinstance(value, list) and (index := _INDEX.match(path)):
        try:
            item = value[int(index[1] or index[2])]
            rest = path[index.end() :]
            return lookup(item, rest.removeprefix(".")) if rest else item
        except LookupError:
            pass
    raise KeyError(path)
