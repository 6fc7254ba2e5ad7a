"""Gathers the texts of many samples into few calls."""

import asyncio
from typing import NamedTuple

from evalkit.errors import Undecided
from evalkit.llm.endpoint import Endpoint, Rejected
from evalkit.llm.gateway import Gateway
from evalkit.llm.prices import Prices
from evalkit.runs.records import Spend

MAX_BATCH_TEXTS = 96  # the smallest limit among the large providers
MAX_BATCH_CHARACTERS = 200_000
_GATHER_SECONDS = 0.1


class _Wanted(NamedTuple):
    text: str
    spend: Spend
    prices: Prices
    vector: asyncio.Future[str]


class Batcher:
    def __init__(self, endpoint: Endpoint, gateway: Gateway) -> None:
        self._endpoint = endpoint
        self._gateway = gateway
        self._batch: list[_Wanted] = []
        self._tasks: set[asyncio.Task[None]] = set()

    async def embed(self, text: str, spend: Spend, prices: Prices) -> str:
        """The packed vector. A call counts towards the spend of its first text."""
        size = len(text) + sum(len(wanted.text) for wanted in self._batch)
        if not self._batch or len(self._batch) == MAX_BATCH_TEXTS or size > MAX_BATCH_CHARACTERS:
            self._batch = []
            task = asyncio.create_task(self._gather(self._batch))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        wanted = _Wanted(text, spend, prices, asyncio.get_running_loop().create_future())
        self._batch.append(wanted)
        return await wanted.vector

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _gather(self, batch: list[_Wanted]) -> None:
        await asyncio.gather(self._gateway.ready(), asyncio.sleep(_GATHER_SECONDS), return_exceptions=True)
        if self._batch is batch:
            self._batch = []
        await self._send(batch)

    async def _send(self, batch: list[_Wanted]) -> None:
        if not (batch := [wanted for wanted in batch if not wanted.vector.done()]):
            return
        try:
            answer = await self._endpoint.embed(
                [each.text for each in batch], batch[0].spend, batch[0].prices
            )
            if len(answer.vectors) != len(batch):
                model = self._endpoint.target.model
                raise Undecided(f"{model} gave {len(answer.vectors)} vectors for {len(batch)} texts.")
            for wanted, vector in zip(batch, answer.vectors, strict=True):
                if not wanted.vector.done():
                    wanted.vector.set_result(vector)
        except Exception as error:
            if isinstance(error, Rejected) and (half := len(batch) // 2):
                # Too many texts for this server, or one that is too long: it must not cost the others.
                await self._send(batch[:half])
                await self._send(batch[half:])
            for wanted in batch:
                if not wanted.vector.done():
                    wanted.vector.set_exception(error)
