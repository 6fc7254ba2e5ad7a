"""Several calls for one assertion."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

from evalkit.errors import Undecided

T = TypeVar("T")


async def together(calls: Iterable[Awaitable[T]]) -> list[T]:
    """Waits for all, so that each paid call is counted, then raises the gravest error among them."""
    outcomes = await asyncio.gather(*calls, return_exceptions=True)
    if errors := [outcome for outcome in outcomes if isinstance(outcome, BaseException)]:
        raise min(errors, key=lambda error: isinstance(error, Undecided))
    return [outcome for outcome in outcomes if not isinstance(outcome, BaseException)]
