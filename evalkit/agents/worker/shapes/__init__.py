"""Whatever an agent returned, as the JSON form of a response.

Frameworks' objects are known by their fields, so none of their packages is imported, and one reader serves
an object and its raw JSON alike.
"""

from __future__ import annotations

from typing import Any

from .forms import read_result
from .graphs import adapt
from .values import TOO_DEEP

__all__ = ["adapt", "normalise"]


def normalise(value: object) -> dict[str, Any]:
    """Raises TypeError or ValueError with a message that says what to return."""
    if type(value) is str:
        return {"output": value}
    try:
        return read_result(value)
    except RecursionError:
        raise ValueError(TOO_DEEP) from None
