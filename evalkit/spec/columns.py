"""Finding a column by a name that was typed another way."""

import re
from collections.abc import Iterable
from functools import lru_cache

from evalkit.spec.scalars import described

_MAX_COLUMNS_LISTED = 30


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    """`Expected Output`, `expected-output` and `expected_output` are one name."""
    return re.sub(r"[\s-]+", "_", name.replace("\ufeff", "").strip().casefold())


@lru_cache(maxsize=4096)
def find_column(name: str, columns: tuple[str, ...]) -> str | None:
    if name in columns:
        return name
    wanted = folded(name)
    return next((column for column in columns if folded(column) == wanted), None)


def listed(columns: Iterable[str]) -> str:
    names = list(columns)
    more = ", …" if len(names) > _MAX_COLUMNS_LISTED else ""
    return ", ".join(map(described, names[:_MAX_COLUMNS_LISTED])) + more or "none"
