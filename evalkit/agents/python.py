"""A Python function as the agent."""

import re

from evalkit.agents.base import Agent, Request, provider_and_model
from evalkit.agents.host import Host
from evalkit.agents.python_pool import shared_pool
from evalkit.agents.replies import to_response
from evalkit.errors import EvalkitError, MissingSecret
from evalkit.response import Response
from evalkit.spec.suite import Row, Suite


class PythonAgent(Agent):
    def __init__(self, suite: Suite, host: Host) -> None:
        """Starts the first worker, which loads the agent while the rows are being read."""
        self._suite = suite
        self._host = host
        entry = suite.spec.agent.python or ""
        self._pool = shared_pool(suite, host, "agent", entry, suite.where("agent", "python"))

    async def start(self, rows: list[Row]) -> None:
        try:
            await self._pool.loaded()
        except EvalkitError as error:
            # Clients ask for their key as they are made, which is often on import.
            keys = re.findall(r"\b[A-Z][A-Z0-9_]*_API_KEY\b", str(error))
            if any(not self._host.environment.get(key) for key in keys):
                raise MissingSecret(str(error)) from None
            raise
        self._check_variants()

    async def call(self, request: Request) -> Response:
        names = self._pool.fields
        if names == ["input"]:
            payload = {"input": request.input}
        else:
            fields = request.fields()
            payload = {name: fields[name] for name in names}
        result, seconds = await self._pool.call(payload)
        response = to_response(result)
        response.seconds = seconds
        return response

    def notes(self) -> list[str]:
        if not self._pool.shared_loss:
            return []
        return [
            f"The agent's process {self._pool.shared_loss} with several samples in flight."
            " Those were run again, each in a process of its own."
        ]

    async def close(self) -> None:
        self._pool.close()

    def _check_variants(self) -> None:
        takes = [name in self._pool.fields for name in ("provider", "model")]
        seen: dict[tuple[str | None, ...], str | None] = {}
        for variant in (None, *self._suite.spec.models):
            parts = provider_and_model(variant)
            received = tuple(part if taken else None for part, taken in zip(parts, takes, strict=True))
            if provider_and_model(seen.setdefault(received, variant)) != parts:
                raise EvalkitError(
                    f"{self._suite.where('models')}: {self._pool.entry} could not tell '{variant}' from"
                    f" '{seen[received] or 'default'}', so both would test the same model. Give it the"
                    " parameters `provider=None, model=None`, and use them."
                )
