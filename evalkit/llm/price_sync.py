"""Fetches litellm's newest table of prices, when the user asks for it."""

from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.limits import MIB
from evalkit.llm.journal import UNREADABLE
from evalkit.llm.price_table import PriceTable
from evalkit.llm.prices import SYNCED
from evalkit.runs.locate import make_home

TABLE_URL = "https://raw.githubusercontent.com/BerriAI/litellm/main/model_prices_and_context_window.json"
MAX_TABLE_BYTES = 64 * MIB


def sync(url: str, root: Path) -> int:
    """Returns how many models have a price. On any fault, the table in use stays as it is."""
    import httpx

    content = bytearray()
    try:
        with httpx.stream("GET", url, timeout=30, follow_redirects=True) as response:
            if not response.is_success:
                raise _not_synced(url, f"HTTP {response.status_code}")
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_TABLE_BYTES:
                    raise _not_synced(url, f"it is larger than the limit of {MAX_TABLE_BYTES // MIB} MiB")
        priced = PriceTable(bytes(content), url).count_priced()
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _not_synced(url, str(error) or type(error).__name__) from None
    except UNREADABLE:
        priced = 0
    if not priced:
        raise _not_synced(url, "it is not a table of prices in litellm's format")
    try:
        make_home(root)
        (draft := root / SYNCED.with_suffix(".new")).write_bytes(content)
        draft.replace(root / SYNCED)
    except OSError as error:
        raise _not_synced(str(SYNCED), str(error.strerror)) from None
    return priced


def _not_synced(place: str, cause: str) -> EvalkitError:
    return EvalkitError(f"{place}: {cause}. The prices in use are unchanged.")
