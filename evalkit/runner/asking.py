"""Gets one sample's response: the conversation, the retries, and when to give up on the provider."""

import os
from functools import partial

from evalkit.agents.base import Request
from evalkit.agents.history import without_history
from evalkit.errors import AgentRefused, Bystander, ProviderUnavailable, StopRun
from evalkit.limits import MAX_ROWS_REFUSED, MAX_ROWS_UNAVAILABLE
from evalkit.response import Response
from evalkit.runner.job import Job
from evalkit.runner.retry import with_retries
from evalkit.runs.records import Spend
from evalkit.spec.suite import Row
from evalkit.text import preview


class Asker:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._aliases = job.suite.spec.agent.tool_aliases
        self._is_live = not job.suite.spec.agent.recorded
        # Rows since the last answer. One row's re-runs say nothing of the provider, so rows are counted.
        self._refused: set[str] = set()
        self._unavailable: set[str] = set()

    async def ask(self, row: Row, index: int, spend: Spend) -> Response:
        """Raises AgentFailed, ProviderUnavailable, or Undecided when a simulated user is down."""
        job = self._job
        request = Request(row, row.input, job.variant, index)
        try:
            if self._is_live and ("turns" in row.fields or row.user):
                from evalkit.agents.conversation import converse

                response = await converse(partial(self._turn, spend), request, spend, job.services)
            else:
                response = await with_retries(partial(self._call, spend, request))
        except AgentRefused as error:
            self._refused.add(row.id)
            if len(self._refused) >= min(MAX_ROWS_REFUSED, len(job.rows)):
                raise StopRun(
                    f"The agent's provider rejects its key. {self._key_remedy()} {_said(error)}"
                ) from None
            raise ProviderUnavailable(str(error)) from None
        except ProviderUnavailable as error:
            self._unavailable.add(row.id)
            if len(self._unavailable) >= MAX_ROWS_UNAVAILABLE:
                raise StopRun(
                    f"The agent's provider is down. Continue later with --resume. {_said(error)}"
                ) from None
            raise
        if self._refused or self._unavailable:
            self._refused, self._unavailable = set(), set()
        if self._aliases:
            for call in response.tool_calls or ():
                call.name = self._aliases.get(call.name, call.name)
        spend.agent_usd = job.services.prices.cost(response)
        return response

    async def _turn(self, spend: Spend, request: Request) -> Response:
        response = await with_retries(partial(self._call, spend, request))
        # Turns may be served by different models.
        response.cost_usd = self._job.services.prices.cost(response)
        return response

    async def _call(self, spend: Spend, request: Request) -> Response:
        while True:
            spend.agent_calls += self._is_live
            try:
                response = await self._job.agent.call(request)
            except Bystander:
                continue
            return without_history(response, request) if self._is_live and response.messages else response

    def _key_remedy(self) -> str:
        spec = self._job.suite.spec
        names = [spec.agent.api_key_env] if spec.agent.api_key_env else spec.env
        names = names or sorted(name for name in os.environ if name.endswith("_API_KEY"))
        if spec.agent.http or spec.agent.model or not names:  # those name the variable themselves
            return "Correct it, then continue with --resume."
        return f"Check {' or '.join(names)}, then continue with --resume."


def _said(error: Exception) -> str:
    return f"It said: {preview(str(error), 600)}"
