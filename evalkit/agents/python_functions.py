"""The user's scorers and dataset functions. Each has its own workers, so none can harm the agent."""

from contextlib import closing, suppress
from typing import Any

from evalkit.agents.host import Host
from evalkit.agents.python_pool import WorkerPool, shared_pool
from evalkit.errors import AgentFailed, Bystander, EvalkitError, ProviderUnavailable
from evalkit.runner.retry import with_retries
from evalkit.spec.suite import Suite
from evalkit.text import preview


class Scorers:
    def __init__(self, suite: Suite, host: Host) -> None:
        self._suite = suite
        self._host = host
        self._pools: dict[str, WorkerPool] = {}

    async def load(self, entry: str) -> WorkerPool:
        if entry not in self._pools:
            where = self._suite.where("assertions")
            self._pools[entry] = shared_pool(self._suite, self._host, "scorer", entry, where)
            await self._pools[entry].loaded()
        return self._pools[entry]

    async def call(self, entry: str, arguments: list[Any]) -> Any:
        return await _call(await self.load(entry), arguments)

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()


async def yielded_rows(suite: Suite, host: Host, entry: str, take: int | None) -> list[Any]:
    where = suite.where("dataset", "python")
    with closing(WorkerPool(suite, host, "dataset", entry, where)) as pool:
        await pool.loaded()
        try:
            rows: list[Any] = (await pool.call(take))[0]
        except (AgentFailed, ProviderUnavailable) as error:
            raise EvalkitError(f"{where}: {entry} gave no rows. {preview(str(error), 2000)}") from None
    return rows


async def _call(pool: WorkerPool, payload: Any) -> Any:
    while True:
        try:
            with suppress(Bystander):
                return (await with_retries(lambda: pool.call(payload)))[0]
        except ProviderUnavailable as error:
            raise AgentFailed(str(error)) from None
