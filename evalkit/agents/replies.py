"""What an agent sent back, as a `Response`."""

import json
import re
from typing import Any

import msgspec

from evalkit.agents.worker.failures import classify
from evalkit.agents.worker.shapes import normalise
from evalkit.errors import AgentFailed, AgentRefused, ProviderUnavailable
from evalkit.limits import MAX_REPLY_BYTES, MIB
from evalkit.response import Response

TOO_LARGE = f"The agent's reply is larger than the limit of {MAX_REPLY_BYTES // MIB} MiB. Return less."

_JSON_START = re.compile(r'\s*(?:[{\["]|null\s*$)')
_RESPONSE_START = re.compile(r'\s*\{\s*"(?:output|messages)"\s*:')


def to_response(normalised: dict[str, Any]) -> Response:
    """Raises AgentFailed for a field of the wrong type."""
    try:
        # Not strict, so that a cost that was a Decimal or a CSV's cell is still a number.
        response = msgspec.convert(normalised, Response, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        cause = str(error).replace(" - at `$.", " at `").replace(" | null", "")
        raise AgentFailed(f"The agent's response has a field of the wrong type. {cause}.") from None
    if len(normalised) > 1:
        for name in ("cost_usd", "steps", "seconds"):
            if not 0 <= (getattr(response, name) or 0) < float("inf"):
                raise AgentFailed(f"The agent's `{name}` must be a number, 0 or more, or be left out.")
    return response


def read_value(value: Any, *, live: bool = False) -> Response:
    """For a value that did not come through the Python worker. A `live` one may report an outage."""
    try:
        return to_response(normalise(value))
    except (TypeError, ValueError) as error:
        kind = classify(error)[0] if live else "failed"
        raise to_error(kind, str(error)) from None


def to_error(kind: str, message: str, retry_after: float | None = None) -> Exception:
    """`kind` is one of those that `classify` tells apart."""
    if kind == "unavailable":
        return ProviderUnavailable(message, retry_after)
    return AgentRefused(message) if kind == "refused" else AgentFailed(message)


def encode_request(value: Any) -> bytes:
    """Not msgspec, which refuses a lone surrogate and a number kept as typed."""
    return json.dumps(value).encode()


def parse_reply(text: str) -> Any:
    """JSON if it is an object, a list or a quoted string. `1.10`, `00420` and `true` stay as typed."""
    if not _JSON_START.match(text):
        return text
    try:
        return json.loads(text)
    except RecursionError:
        from evalkit.agents.worker.shapes.values import TOO_DEEP

        raise AgentFailed(TOO_DEEP) from None
    except ValueError as error:
        if _RESPONSE_START.match(text):  # as text, its keys and tool calls would be graded as the answer
            raise AgentFailed(
                f"The agent's reply is not one whole JSON value ({error}). Send that, and nothing after it."
            ) from None
        return text
