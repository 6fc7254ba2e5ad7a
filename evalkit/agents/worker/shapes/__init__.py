"""Whatever an agent returned, as the JSON form of a response.

Frameworks' objects are known by their fields, so none of their packages is imported, and one reader serves
an object and its raw JSON alike. The readers load on first use, as most agents return text.
"""

from __future__ import annotations

from typing import Any, Callable


def normalise(value: object) -> dict[str, Any]:
    """Raises TypeError or ValueError with a message that says what to return."""
    if type(value) is str:
        return {"output": value}
    from .forms import read_result

    return read_result(value)


def adapt(entry: Any) -> Callable[..., Any]:
    """Makes a compiled graph or another LangChain runnable callable. Anything else comes back as it is."""
    if not (hasattr(type(entry), "ainvoke") and hasattr(type(entry), "with_config")):
        return entry  # type: ignore[no-any-return]
    from .graphs import as_function

    return as_function(entry)
