"""What the rest of evalkit asks of models."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from evalkit.errors import EvalkitError, Undecided
from evalkit.llm.cache import Cache, Entry, cache_key
from evalkit.llm.embeddings import Batcher
from evalkit.llm.endpoint import Endpoint
from evalkit.llm.gateway import Gateway
from evalkit.llm.prices import Prices
from evalkit.llm.providers import Target, identity
from evalkit.llm.replies import Form, Unusable, Verdict
from evalkit.llm.together import together
from evalkit.llm.vectors import cosine, unpack
from evalkit.llm.wire import Answer
from evalkit.runs.records import Spend
from evalkit.spec.sections import ModelSpec
from evalkit.text import preview

T = TypeVar("T")
ATTEMPTS = 3  # at a usable reply
MAX_REASONING_CHARACTERS = 4_000
_REASONING_NOT_KEPT = "(This verdict was cached by a run with --scores-only, without its reasoning.)"


class Models:
    def __init__(self, cache: Cache, gateway: Gateway | None = None) -> None:
        self.cache = cache
        self.gateway = gateway or Gateway()
        self._endpoints: dict[str, Endpoint] = {}
        self._batchers: dict[Endpoint, Batcher] = {}
        self._in_flight: dict[str, asyncio.Future[Entry | Exception | None]] = {}

    def require(self, model: ModelSpec, where: str) -> None:
        """Raises MissingSecret where the model's key is not set."""
        if not model.model:
            raise EvalkitError(f"{where}: no model is named. Set judge.model, or EVALKIT_JUDGE_MODEL.")
        Target(model).require(where)

    def warm_up(self) -> None:
        """Starts litellm now if a call is sure to come. Otherwise the first miss of the cache starts it."""
        if self.cache.is_empty():
            self.gateway.start()

    async def close(self) -> None:
        for batcher in self._batchers.values():
            await batcher.close()
        await self.gateway.close()
        self.cache.close()

    def endpoint(self, model: ModelSpec) -> Endpoint:
        """Suites with the same settings share one, and so its rate limit."""
        settings = repr(model)
        if settings not in self._endpoints:
            self._endpoints[settings] = Endpoint(Target(model), self.gateway)
        return self._endpoints[settings]

    async def reply(
        self,
        model: ModelSpec,
        messages: list[dict[str, str]],
        read: Callable[[str], T],
        spend: Spend,
        prices: Prices,
        form: Form | None = None,
    ) -> T:
        """Asks again while `read` finds the reply Unusable, then raises Undecided. Never cached."""
        endpoint = self.endpoint(model)
        for _ in range(ATTEMPTS):
            answer = await endpoint.chat(messages, form.schema if form else None, spend, prices)
            try:
                return read(_whole_text(answer))
            except Unusable as error:
                fault = error
        raise Undecided(
            f"{model.model} gave no usable reply in {ATTEMPTS} attempts: {fault}. "
            f"Its last reply: {preview(answer.text, 2_000) or '(empty)'}"
        )

    async def verdict(
        self,
        model: ModelSpec,
        messages: list[dict[str, str]],
        form: Form,
        draw: object,
        spend: Spend,
        prices: Prices,
    ) -> Verdict:
        """The same request is one verdict for each `draw`, however often it is asked for."""
        key = cache_key(identity(model), messages, form.field, draw)

        async def ask() -> Entry:
            value, reasoning = await self.reply(model, messages, form.read, spend, prices, form)
            return Entry(key, value, preview(reasoning, MAX_REASONING_CHARACTERS))

        entry = await self._once(key, ask, lambda entry: form.holds(entry.value))
        assert entry.value is not None
        return Verdict(entry.value, _REASONING_NOT_KEPT if entry.content is None else entry.content)

    async def similarity(
        self, model: ModelSpec, first: str, second: str, spend: Spend, prices: Prices
    ) -> float:
        """Cached apart from its vectors, which --scores-only does not keep."""
        endpoint = self.endpoint(model)
        key = cache_key(identity(model), "similarity", first, second)

        async def compare() -> Entry:
            vectors = await together(self._vector(endpoint, text, spend, prices) for text in (first, second))
            return Entry(key, cosine(*vectors))

        entry = await self._once(key, compare, lambda entry: isinstance(entry.value, float))
        assert isinstance(entry.value, float)
        return min(max(entry.value, 0), 1)

    async def _vector(self, endpoint: Endpoint, text: str, spend: Spend, prices: Prices) -> tuple[float, ...]:
        key = cache_key(identity(endpoint.target.spec), "vector", text)

        async def embed() -> Entry:
            batcher = self._batchers.setdefault(endpoint, Batcher(endpoint, self.gateway))
            if packed := await batcher.embed(text, spend, prices):
                return Entry(key, content=packed)
            raise Undecided(
                f"{endpoint.target.model} gave an empty or zero vector for {preview(text, 80)!r}."
            )

        return unpack((await self._once(key, embed, lambda entry: bool(unpack(entry.content)))).content)

    async def _once(
        self, key: str, make: Callable[[], Awaitable[Entry]], sound: Callable[[Entry], bool]
    ) -> Entry:
        """From the cache, else from the same request in flight, else by `make`."""
        while leader := self._in_flight.get(key):
            if isinstance(shared := await asyncio.shield(leader), Exception):
                raise shared
            if shared:
                return shared
        if (entry := self.cache.get(key)) and sound(entry):
            return entry
        outcome: Entry | Exception | None = None  # stays None when cancelled, and a follower takes over
        self._in_flight[key] = asyncio.get_running_loop().create_future()
        try:
            outcome = entry = await make()
            self.cache.put(entry)
            return entry
        except Exception as error:
            outcome = error
            raise
        finally:
            self._in_flight.pop(key).set_result(outcome)


def _whole_text(answer: Answer) -> str:
    if answer.finish_reason == "length":
        raise Unusable("it was cut off by the token limit; raise max_tokens in the model's params")
    return answer.text
