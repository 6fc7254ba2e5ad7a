"""Tells a provider's bad minute from the agent's own failure, for any client library."""

from __future__ import annotations

import time
from collections.abc import Iterator

_CONNECTION_ERRORS = {
    "ConnectionError",  # built in, requests, botocore
    "APIConnectionError",  # openai, anthropic, litellm; their time-outs too
    "NetworkError",  # httpx
    "TimeoutException",
    "RemoteProtocolError",
    "ClientConnectionError",  # aiohttp
    "Timeout",  # requests
    "RateLimitError",
}


def classify(error: BaseException) -> tuple[str, float | None]:
    """`unavailable`, `refused` or `failed`, and the wait that the provider asked for."""
    for cause in _causes(error):
        status = _status(cause)
        if status == 401:
            return "refused", None
        if status is not None and (status in (408, 429) or status >= 500):
            response = getattr(cause, "response", None)
            waits = (retry_after(getattr(holder, "headers", None)) for holder in (response, cause))
            return "unavailable", next((wait for wait in waits if wait is not None), None)
        if status is not None:
            break
        if any(kind.__name__ in _CONNECTION_ERRORS for kind in type(cause).__mro__):
            return "unavailable", None
    return "failed", None


def retry_after(headers: object) -> float | None:
    """Seconds, from a mapping of headers that has them as a number or as a date."""
    if not hasattr(headers, "items"):
        return None
    value = next((str(value) for name, value in headers.items() if str(name).lower() == "retry-after"), "")
    if value.strip().replace(".", "", 1).isdecimal():
        return float(value)
    from email.utils import mktime_tz, parsedate_tz

    date = parsedate_tz(value)
    return max(0.0, mktime_tz(date) - time.time()) if date else None


def _causes(error: BaseException) -> Iterator[BaseException]:
    """Frameworks wrap their client's error. One raised while merely handling it is the agent's own bug."""
    cause: object = error
    for _ in range(10):
        if not isinstance(cause, BaseException):
            return
        yield cause
        grouped = getattr(cause, "exceptions", None)
        only_member = grouped[0] if isinstance(grouped, tuple) and len(grouped) == 1 else None
        cause = cause.__cause__ or getattr(cause, "reason", None) or only_member


def _status(error: BaseException) -> int | None:
    response = getattr(error, "response", None)
    candidates = [getattr(error, name, None) for name in ("status_code", "status", "http_status")]
    candidates.append(getattr(response, "status_code", None))
    if isinstance(response, dict):  # botocore
        candidates.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
    if type(error).__module__.startswith("google."):
        candidates.append(getattr(error, "code", None))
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
    headline = "".join(traceback.format_exception_only(type(error), error))
    if isinstance(error, SyntaxError):
        headline = f"SyntaxError: {error}"
    places = [f"  at {frame.filename}:{frame.lineno} in {frame.name}" for frame in reversed(own[-5:])]
    return "\n".join([headline.strip(), *places])
