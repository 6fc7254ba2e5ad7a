"""Tells a provider's bad minute from the agent's own failure, for any client library."""

from __future__ import annotations

import time
from collections.abc import Iterator

from .shapes.outages import error_status

_CONNECTION_ERRORS = {
    "ConnectionError",  # built in, requests, botocore
    "gaierror",
    "IncompleteRead",
    "APIConnectionError",  # openai, anthropic, litellm; their time-outs too
    "NetworkError",  # httpx
    "TimeoutException",
    "RemoteProtocolError",
    "ClientConnectionError",  # aiohttp
    "ClientPayloadError",
    "Timeout",  # requests
    "ChunkedEncodingError",
    "MaxRetryError",
    "RateLimitError",
}
_NETWORK_MODULES = ("socket", "ssl", "aiohttp")
# As OpenAI, Anthropic, OpenRouter and DeepSeek put it, under the statuses 400, 402 and 429.
_UNPAID = ("insufficient_quota", "credit balance is too low", "Insufficient credits", "Insufficient Balance")


def is_unpaid(said: str) -> bool:
    return any(phrase in said for phrase in _UNPAID)


def is_bad_key(status: int, said: str) -> bool:
    return status == 401 or "API_KEY_INVALID" in said  # Gemini's comes with a 400


def classify(error: BaseException) -> tuple[str, float | None]:
    """`unavailable`, `refused` or `failed`, and the wait that the provider asked for."""
    try:
        return _classify(error)
    except Exception:  # its attributes are the user's code too
        return "failed", None


def _classify(error: BaseException) -> tuple[str, float | None]:
    for cause in _causes(error):
        status = _status(cause)
        if status is not None:
            if is_bad_key(status, str(cause)) or is_unpaid(str(cause)):
                return "refused", None
            if status in (408, 429) or status >= 500:
                return "unavailable", _wait(cause)
            break
        if _is_connection_error(cause):
            return "unavailable", None
        # Parallel calls, or each hop of a failover chain. One bug among them makes it the agent's failure.
        if members := [_classify(member) for member in _members(cause)]:
            kinds = {kind for kind, _ in members}
            waits = [wait for _, wait in members if wait is not None]
            gravest = next(kind for kind in ("failed", "unavailable", "refused") if kind in kinds)
            return gravest, min(waits, default=None)
    return "failed", None


def retry_after(headers: object) -> float | None:
    """Seconds, from a mapping of headers that has them as a number or as a date."""
    if not hasattr(headers, "items"):
        return None
    value = next((str(value) for name, value in headers.items() if str(name).lower() == "retry-after"), "")
    if value.strip().replace(".", "", 1).isdecimal():
        return float(value)
    from email.utils import mktime_tz, parsedate_tz

    try:
        date = parsedate_tz(value)
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None


def _wait(error: BaseException) -> float | None:
    headers = [getattr(getattr(error, "response", None), "headers", None)]
    headers += [getattr(error, name, None) for name in ("headers", "litellm_response_headers")]
    return next((wait for wait in map(retry_after, headers) if wait is not None), None)


def _causes(error: BaseException) -> Iterator[BaseException]:
    """Frameworks wrap their client's error. One raised while handling it, without quoting it, is a bug."""
    cause: object = error
    for _ in range(10):
        if not isinstance(cause, BaseException):
            return
        yield cause
        handled = cause.__context__
        quoted = handled if handled and str(handled) and str(handled) in str(cause) else None
        cause = cause.__cause__ or getattr(cause, "reason", None) or quoted


def _members(error: BaseException) -> list[BaseException]:
    grouped = getattr(error, "exceptions", None)
    return [each for each in grouped if isinstance(each, BaseException)] if isinstance(grouped, tuple) else []


def _is_connection_error(error: BaseException) -> bool:
    names = {kind.__name__ for kind in type(error).__mro__}
    if names & _CONNECTION_ERRORS or {"HTTPClientError", "BotoCoreError"} <= names:
        return True
    if not names & {"TimeoutError", "timeout"}:
        return False
    from traceback import walk_tb

    # urllib and aiohttp raise a plain time-out, as does the agent's own deadline.
    modules = [frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__)] or [""]
    return modules[-1].partition(".")[0] in _NETWORK_MODULES


def _status(error: BaseException) -> int | None:
    response = getattr(error, "response", None)
    candidates = [getattr(error, name, None) for name in ("status_code", "status", "http_status")]
    candidates.append(getattr(response, "status_code", None))
    if isinstance(response, dict):  # botocore
        candidates.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
    if type(error).__module__.startswith("google."):
        candidates.append(getattr(error, "code", None))
    # A stream that fails has the status 200. LangChain raises the provider's error object as it is.
    bodies = (getattr(error, "body", None), *error.args[:1])
    candidates += [error_status(body) for body in bodies if isinstance(body, dict)]
    return next((code for code in candidates if isinstance(code, int) and 400 <= code < 600), None)


def describe(error: BaseException) -> str:
    """The error first, since reports cut from the end; then where the user's code raised it."""
    import traceback

    ours = __file__.rpartition("/")[0]
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((ours, "<frozen")) and "/importlib/" not in frame.filename
    ]
    own = [frame for frame in frames if "-packages/" not in frame.filename] or frames
    try:
        lines = [traceback.format_exception_only(type(each), each) for each in (error, *_members(error)[:5])]
    except Exception:
        lines = [[type(error).__name__]]
    headline = "  ".join(map("".join, lines))
    if isinstance(error, SyntaxError):
        headline = f"SyntaxError: {error}"
    places = [f"  at {frame.filename}:{frame.lineno} in {frame.name}" for frame in reversed(own[-5:])]
    return "\n".join([headline.strip(), *places])
