"""litellm's table of prices, read without importing litellm."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec

from evalkit.spec.sections import NonNegative, Price

_MILLION = 1_000_000


class _Entry(msgspec.Struct):
    litellm_provider: str = ""
    alias_of: str | None = None
    input_cost_per_token: NonNegative | None = None
    output_cost_per_token: NonNegative | None = None
    cache_read_input_token_cost: NonNegative | None = None
    cache_creation_input_token_cost: NonNegative | None = None


class PriceTable:
    def __init__(self, content: bytes, source: str) -> None:
        """Raises msgspec.DecodeError unless `content` is a JSON object."""
        self.source = source
        self._entries = msgspec.json.decode(content, type=dict[str, msgspec.Raw])

    def provider(self, name: str) -> str:
        return self._entry(name).litellm_provider

    def has_provider(self, provider: str) -> bool:
        return any(name.startswith(f"{provider}/") for name in self._entries)

    def price(self, name: str) -> Price | None:
        entry = self._entry(name)
        if entry.input_cost_per_token is None or entry.output_cost_per_token is None:
            return None
        read, write = entry.cache_read_input_token_cost, entry.cache_creation_input_token_cost
        return Price(
            input=_per_million(entry.input_cost_per_token),
            output=_per_million(entry.output_cost_per_token),
            cache_read=None if read is None else _per_million(read),
            cache_write=None if write is None else _per_million(write),
        )

    def count_priced(self) -> int:
        return sum(self.price(name) is not None for name in self._entries)

    def _entry(self, name: str) -> _Entry:
        entry = self._decode(name)
        return self._decode(entry.alias_of) if entry.alias_of else entry

    def _decode(self, name: str) -> _Entry:
        try:
            return msgspec.json.decode(self._entries[name], type=_Entry)
        except (KeyError, msgspec.DecodeError):
            return _Entry()


def _per_million(usd_a_token: float) -> float:
    return round(usd_a_token * _MILLION, 9)


@cache
def bundled_table() -> PriceTable:
    package = find_spec("litellm")
    assert package
    assert package.origin
    content = Path(package.origin).with_name("model_prices_and_context_window_backup.json").read_bytes()
    return PriceTable(content, "litellm's table")
