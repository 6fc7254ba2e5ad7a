"""Gate pull requests on evals of an LLM agent."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalkit.api import run
    from evalkit.errors import EvalkitError
    from evalkit.runs.summary import Summary

__version__ = "1.0.0"
__all__ = ["EvalkitError", "Summary", "run"]


def __getattr__(name: str) -> object:
    """The API is imported on first use, since every command and every pytest session imports this file."""
    if name in __all__:
        from evalkit import api

        return getattr(api, name)
    raise AttributeError(f"module 'evalkit' has no attribute '{name}'")
