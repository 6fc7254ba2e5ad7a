"""What a call cost: as reported, else by the spec's prices, else by litellm's table."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec

from evalkit.errors import EvalkitError
from evalkit.llm.price_table import PriceTable, bundled_table
from evalkit.response import Response, Usage
from evalkit.runs.locate import HOME
from evalkit.spec.sections import Price

SYNCED = HOME / "prices.json"
_DATE = re.compile(r"[-@]20\d\d-?\d\d-?\d\d$")


class Quote(NamedTuple):
    price: Price
    name: str  # under which it was found
    source: str

    def cost(self, usage: Usage | None) -> float | None:
        if usage is None or usage.input_tokens is None or usage.output_tokens is None:
            return None
        price, read, written = self.price, usage.cache_read_tokens or 0, usage.cache_write_tokens or 0
        return (
            max(usage.input_tokens - read - written, 0) * price.input
            + read * (price.input if price.cache_read is None else price.cache_read)
            + written * (price.input if price.cache_write is None else price.cache_write)
            + usage.output_tokens * price.output
        ) / 1_000_000


class Prices:
    def __init__(self, overrides: dict[str, Price], root: Path) -> None:
        self._overrides = overrides
        self._root = root
        self._quotes: dict[tuple[str, str | None], Quote | None] = {}

    def lookup(self, model: str, provider: str | None = None) -> Quote | None:
        """A dated name may take the price of its undated one. No other model's price is ever used."""
        if (model, provider) not in self._quotes:
            self._quotes[model, provider] = next(self._search(model, (provider or "").lower()), None)
        return self._quotes[model, provider]

    def cost(self, response: Response) -> float | None:
        if response.cost_usd is not None:
            return response.cost_usd
        if by_model := response.usage_by_model:
            costs = [self._cost(model, None, usage) for model, usage in by_model.items()]
            return None if None in costs else sum(filter(None, costs))
        return self._cost(response.model, response.provider, response.usage)

    def _cost(self, model: str | None, provider: str | None, usage: Usage | None) -> float | None:
        quote = self.lookup(model, provider) if model and usage else None
        return quote.cost(usage) if quote else None

    def _search(self, model: str, provider: str) -> Iterator[Quote]:
        if not provider and "/" in model:
            provider = model.partition("/")[0]
        model = model.removeprefix(f"{provider}/")
        names = list(dict.fromkeys([model, _DATE.sub("", model)]))
        for name in names:
            for key in self._override_keys(name, provider):
                yield Quote(self._overrides[key], key, "the spec")
        for name in names:
            for table in self._tables:
                for key in _table_keys(table, name, provider):
                    if price := table.price(key):
                        yield Quote(price, key, table.source)

    def _override_keys(self, name: str, provider: str) -> list[str]:
        keys = [key for key in (f"{provider}/{name}", name) if key in self._overrides]
        prefixed = [key for key in self._overrides if key.partition("/")[2] == name]
        return keys + prefixed if not provider and len(prefixed) == 1 else keys

    @cached_property
    def _tables(self) -> list[PriceTable]:
        if not (self._root / SYNCED).is_file():
            return [bundled_table()]
        try:
            return [PriceTable((self._root / SYNCED).read_bytes(), SYNCED.as_posix()), bundled_table()]
        except (OSError, msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise EvalkitError(
                f"{SYNCED}: cannot be read ({error}). Delete it, or run `evalkit prices --sync` again."
            ) from None


def _table_keys(table: PriceTable, name: str, provider: str) -> Iterator[str]:
    yield f"{provider}/{name}"
    # The table lists some providers' models without a prefix. Another known provider has its own price.
    if table.provider(name).startswith(provider) or not table.has_provider(provider):
        yield name
