"""One call through litellm. Only the gateway's process imports this module, so it may adjust litellm."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import httpx
import litellm
import msgspec
from litellm.litellm_core_utils.litellm_logging import Logging

from evalkit.agents.worker.failures import is_bad_key, is_unpaid, retry_after
from evalkit.agents.worker.shapes.outages import check_choice
from evalkit.limits import MIB
from evalkit.llm.vectors import pack
from evalkit.llm.wire import Answer, Call, Trouble
from evalkit.response import Usage

_TROUBLE_BY_STATUS: dict[int, Trouble] = {
    402: "unpaid",
    403: "denied",
    404: "denied",
    408: "unavailable",
    429: "rate_limited",
}


@dataclass
class _Exchange:
    """What really came back. litellm reports a lost connection, a missing key and a reply that it cannot
    parse alike, as status 500."""

    max_bytes: int
    response: httpx.Response | None = None
    body: bytes = b""
    too_large: bool = False


_exchange: ContextVar[_Exchange] = ContextVar("exchange")
_unbounded_bytes = httpx.Response.aiter_bytes


async def _bounded_bytes(response: httpx.Response, chunk_size: int | None = None) -> AsyncIterator[bytes]:
    exchange, body = _exchange.get(), bytearray()
    async for chunk in _unbounded_bytes(response, chunk_size):
        body += chunk
        if len(body) > exchange.max_bytes:
            body.clear()
            exchange.too_large = True
            await response.aclose()
            raise ValueError("the reply is too large")
    exchange.response, exchange.body = response, bytes(body)
    yield exchange.body


async def _skip(*args: object, **kwargs: object) -> None:
    pass


httpx.Response.aiter_bytes = _bounded_bytes  # type: ignore[method-assign, assignment]
# Pricing each call and preparing it for loggers, of which there are none, is over half of litellm's time.
Logging.response_cost_calculator = lambda *args, **kwargs: None  # type: ignore[method-assign]
Logging.async_success_handler = _skip  # type: ignore[method-assign]


async def perform(call: Call) -> Answer:
    exchange = _Exchange(call.max_bytes)
    _exchange.set(exchange)
    started = time.perf_counter()
    try:
        async with asyncio.timeout(call.seconds):
            result = await getattr(litellm, call.function)(
                **{**call.arguments, "timeout": call.seconds + 1, "max_retries": 0}
            )
        if b'"error"' in exchange.body:  # litellm turns that finish reason into "stop"
            check_choice(json.loads(exchange.body).get("choices", [None])[0])
        answer = msgspec.convert({"id": call.id, **_content(result), **_spent(result)}, Answer)
    except TimeoutError:
        answer = Answer(call.id, trouble="timed_out", error=f"no reply within {call.seconds:g} s")
    except Exception as error:
        trouble, cause = _diagnose(error, exchange)
        wait = retry_after(exchange.response.headers) if exchange.response else None
        answer = Answer(call.id, trouble=trouble, error=cause, retry_after=wait)
    answer.seconds = time.perf_counter() - started
    return answer


def _content(result: Any) -> dict[str, Any]:
    if isinstance(result, litellm.EmbeddingResponse):
        items = sorted(result.data, key=lambda item: item["index"] or 0)
        return {"model": result.model, "vectors": [pack(item["embedding"]) for item in items]}
    choice = result.choices[0]
    message = choice.message.model_dump(include={"role", "content", "tool_calls"}, exclude_none=True)
    extra = choice.message.provider_specific_fields or {}
    if refusal := getattr(choice.message, "refusal", None) or extra.get("refusal"):
        message["refusal"] = str(refusal)
    return {"model": result.model, "message": message, "finish_reason": choice.finish_reason}


def _spent(result: Any) -> dict[str, Any]:
    usage = getattr(result, "usage", None)
    if not usage or not usage.prompt_tokens:  # litellm fills in zeros where a server reports nothing
        return {}
    details, cost = usage.prompt_tokens_details, getattr(usage, "cost", None)
    return {
        "usage": Usage(
            usage.prompt_tokens,
            usage.completion_tokens or 0,
            getattr(details, "cached_tokens", None),
            getattr(details, "cache_creation_tokens", None),
        ),
        "cost_usd": cost if isinstance(cost, int | float) and cost >= 0 else None,
    }


def _diagnose(error: Exception, exchange: _Exchange) -> tuple[Trouble, str]:
    if exchange.too_large:
        return "too_large", f"its reply is larger than the limit of {exchange.max_bytes // MIB} MiB"
    if exchange.response is None:
        if lost := _transport_error(error):
            return "unavailable", f"the connection failed ({type(lost).__name__}: {lost})"
        return "misconfigured", str(error)
    status, body = exchange.response.status_code, " ".join(exchange.body.decode(errors="replace").split())
    if status < 400 and '"error"' in body:  # some gateways wrap their provider's failure in a 200
        status = getattr(error, "status_code", None) or status
    if status < 400:
        return "unreadable", f"its reply is not a model's: {body or 'it is empty'}"
    trouble = _TROUBLE_BY_STATUS.get(status, "unavailable" if status >= 500 else "rejected")
    if is_unpaid(body):
        trouble = "unpaid"
    elif is_bad_key(status, body):
        trouble = "unauthorized"
    return trouble, f"HTTP {status}: {body}"


def _transport_error(error: BaseException | None) -> BaseException | None:
    seen = set()
    while error and id(error) not in seen:
        if isinstance(error, httpx.TransportError) and not isinstance(error, httpx.UnsupportedProtocol):
            return error
        seen.add(id(error))
        error = error.__cause__ or error.__context__
    return None
