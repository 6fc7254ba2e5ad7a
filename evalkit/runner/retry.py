"""The one back-off loop, for agents and judges."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import TypeVar

from evalkit.errors import ProviderUnavailable, StopRun
from evalkit.limits import RETRY_SECONDS
from evalkit.text import preview

T = TypeVar("T")
BACK_OFF_SECONDS = (0.25, 0.5, 1, 2, 4, 8, 16, 16)
# Hears the cause of each retry in this task and those that it starts.
on_retry: ContextVar[Callable[[str], None] | None] = ContextVar("on_retry", default=None)


async def with_retries(call: Callable[[], Awaitable[T]]) -> T:
    waited = 0.0
    back_offs = iter(BACK_OFF_SECONDS)
    while True:
        try:
            return await call()
        except ProviderUnavailable as error:
            asked = error.retry_after
            if asked is not None and asked > RETRY_SECONDS:
                raise StopRun(
                    f"The provider asks for a wait of {asked:,.0f} s, and evalkit waits {RETRY_SECONDS:.0f} s"
                    f" at most. Continue later with --resume. It said: {preview(str(error))}"
                ) from None
            # A provider that names a wait may be asked for as long as there is time; `Retry-After: 0` is
            # obeyed too, but uses up an attempt.
            delay = asked or next(back_offs, None)
            if delay is None or waited + delay > RETRY_SECONDS:
                raise
            if tell := on_retry.get():
                tell(str(error))
            if asked != 0:
                waited += delay
                await asyncio.sleep(delay * random.uniform(1, 1.25))
