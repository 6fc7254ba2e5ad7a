"""Calls to one judge or embedding model: paced, retried, counted, and given up when there is no hope."""

import time
from typing import Any, Literal, NoReturn

from evalkit.errors import ProviderUnavailable, StopRun, Undecided
from evalkit.limits import MAX_REPLY_BYTES, MIB, RETRY_SECONDS
from evalkit.llm.gateway import Gateway
from evalkit.llm.limiter import Limiter
from evalkit.llm.prices import Prices
from evalkit.llm.providers import Target
from evalkit.llm.wire import Answer
from evalkit.runner.retry import with_retries
from evalkit.runs.records import Spend
from evalkit.text import preview

TIMEOUT_SECONDS = 120.0
MAX_JUDGE_REPLY_BYTES = 2 * MIB  # far above any token limit, and a hundred in flight still fit in memory
MAX_FAILURES_IN_A_ROW = 32
MAX_DENIALS_IN_A_ROW = 3
MAX_SILENCE_SECONDS = 3 * RETRY_SECONDS
TRANSIENT = ("rate_limited", "unavailable", "timed_out")


class Rejected(Undecided):
    """The server will not take this request, though it may take a smaller one."""


def explain(target: Target, answer: Answer) -> str:
    cause = preview(answer.error, 400)
    if answer.trouble == "unauthorized":
        return f"{target.model} refused the key. {target.key_remedy} ({cause})"
    if answer.trouble == "misconfigured" and "Provider NOT provided" in answer.error:
        return (
            f"litellm cannot tell the provider of {target.model}. Write provider/model; "
            f"for an OpenAI-compatible server, openai/{target.model} with api_base."
        )
    if answer.trouble in ("unpaid", "denied"):
        return (
            f"{target.model}: {cause} Check the model's name, its server and the account. {target.key_remedy}"
        )
    return f"{target.model}: {cause}"


def cost_of(target: Target, answer: Answer, prices: Prices) -> float | None:
    if answer.cost_usd is not None or answer.usage is None:
        return answer.cost_usd
    asked = None if "fallbacks" in target.spec.params else target.model  # another may have answered
    quote = (asked and prices.lookup(asked)) or (
        answer.model and prices.lookup(answer.model, target.provider)
    )
    return quote.cost(answer.usage) if quote else None


class Endpoint:
    def __init__(self, target: Target, gateway: Gateway) -> None:
        self.target = target
        self._gateway = gateway
        self._arguments = target.arguments()
        self._timeout = self._arguments.pop("timeout", TIMEOUT_SECONDS)
        self._limiter = Limiter(target.spec.concurrency, self._timeout)
        self._takes_schema: bool | None = False if "response_format" in self._arguments else None
        self._answered_at: float | None = None
        self._failed_since: list[float] = []  # when each call began that has failed since the last answer
        self._stopped = ""

    async def chat(
        self, messages: list[dict[str, str]], schema: dict[str, Any] | None, spend: Spend, prices: Prices
    ) -> Answer:
        """With a schema, asks for structured output until the model or its server turns that down."""
        return await self._call("acompletion", {"messages": messages}, schema, spend, prices)

    async def embed(self, texts: list[str], spend: Spend, prices: Prices) -> Answer:
        return await self._call("aembedding", {"input": texts}, None, spend, prices)

    async def _call(
        self,
        function: Literal["acompletion", "aembedding"],
        content: dict[str, Any],
        schema: dict[str, Any] | None,
        spend: Spend,
        prices: Prices,
    ) -> Answer:
        max_bytes = MAX_REPLY_BYTES if function == "aembedding" else MAX_JUDGE_REPLY_BYTES
        began = 0.0
        last: Answer

        async def send(**more: Any) -> Answer:
            arguments = {**self._arguments, **content, **more}
            answer = await self._gateway.send(function, arguments, self._timeout, max_bytes)
            self._count(answer, spend, prices)
            return answer

        async def attempt() -> Answer:
            nonlocal began, last
            await self._gateway.ready()
            await self._limiter.acquire(first=bool(began))
            try:
                if self._stopped:
                    raise StopRun(self._stopped)
                sent_at = time.monotonic()
                began = began or sent_at
                if schema and self._takes_schema is not False:
                    last = await send(response_format=_response_format(schema))
                    if last.trouble is None:
                        self._takes_schema = True
                    elif not self._takes_schema and _may_object_to_schema(last):
                        last = await send()
                        self._takes_schema = False if last.trouble is None else self._takes_schema
                else:
                    last = await send()
                self._limiter.learn(last, sent_at)
                return self._accept(last, began)
            finally:
                self._limiter.release()

        try:
            return await with_retries(attempt)
        except ProviderUnavailable as error:
            self._gave_up(last, began)
            raise Undecided(f"No answer, even after retries, from {error}") from None
        except StopRun as error:
            self._stop(str(error))

    def _count(self, answer: Answer, spend: Spend, prices: Prices) -> None:
        if answer.trouble != "misconfigured":
            spend.judge_calls += 1
        if answer.trouble is None:
            cost = cost_of(self.target, answer, prices)
            spend.judge_usd += cost or 0
            spend.judge_unpriced |= cost is None

    def _accept(self, answer: Answer, began: float) -> Answer:
        if answer.trouble is None:
            self._answered_at = time.monotonic()
            self._failed_since.clear()
            return answer
        message = explain(self.target, answer)
        # Time-outs and pauses use up the minute for retries as well.
        if answer.trouble in TRANSIENT and time.monotonic() - began < RETRY_SECONDS:
            raise ProviderUnavailable(message, answer.retry_after)
        self._gave_up(answer, began)
        raise (Rejected if answer.trouble == "rejected" else Undecided)(message)

    def _gave_up(self, answer: Answer, began: float) -> None:
        """Stops the run once the fault is plainly the model's and not that of a few samples."""
        if self._answered_at is not None and self._answered_at > began:
            return
        self._failed_since.append(began)
        failures, message = len(self._failed_since), explain(self.target, answer)
        if answer.trouble in ("unauthorized", "misconfigured") and self._answered_at is None:
            self._stop(message)
        if answer.trouble in ("unauthorized", "unpaid", "denied") and failures >= MAX_DENIALS_IN_A_ROW:
            self._stop(message)
        silent = (
            answer.trouble in TRANSIENT and time.monotonic() - self._failed_since[0] > MAX_SILENCE_SECONDS
        )
        if answer.trouble == "rate_limited" or silent or failures >= MAX_FAILURES_IN_A_ROW:
            self._stop(f"Every call fails, so no more are made. {message}")

    def _stop(self, reason: str) -> NoReturn:
        self._stopped = self._stopped or reason
        raise StopRun(self._stopped)


def _response_format(schema: dict[str, Any]) -> dict[str, Any]:
    return {"type": "json_schema", "json_schema": {"name": "verdict", "strict": True, "schema": schema}}


def _may_object_to_schema(answer: Answer) -> bool:
    named = any(word in answer.error for word in ("response_format", "json_schema", "grammar"))
    return answer.trouble in ("rejected", "misconfigured") or (answer.trouble == "unavailable" and named)
