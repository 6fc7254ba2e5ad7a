"""HTTP towards GitHub: retries, rate limits, and errors that carry GitHub's own words."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import httpx
import msgspec

from evalkit import __version__
from evalkit.agents.worker.failures import retry_after
from evalkit.errors import EvalkitError
from evalkit.limits import RETRY_SECONDS
from evalkit.text import preview

T = TypeVar("T")
_PAUSES = (0.5, 1.0, 3.0)
_SECONDARY_LIMIT_SECONDS = 60.0


class GitHubError(EvalkitError):
    """`status` is None when no usable answer came."""

    def __init__(self, message: str, status: int | None = None, *, rate_limited: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.rate_limited = rate_limited


class _Complaint(msgspec.Struct):
    message: str = ""  # REST
    msg: str = ""  # the artifact service


@cache
def _client() -> httpx.Client:
    # httpx drops Authorization on a redirect to another origin, which blob storage insists on.
    return httpx.Client(
        headers={"User-Agent": f"evalkit/{__version__}"},
        timeout=httpx.Timeout(60, connect=10),
        follow_redirects=True,
    )


@contextmanager
def streamed(
    method: str, url: str | httpx.URL, *, repeatable: bool = True, **parts: Any
) -> Iterator[httpx.Response]:
    """A successful response with its body unread. A request that is not `repeatable` may have taken effect
    despite a 5xx, so only a rate limit makes it go again."""
    response = _succeed(_client().build_request(method, url, **parts), repeatable)
    try:
        yield response
    except httpx.HTTPError as error:
        raise _unreachable(response.request, error) from None
    finally:
        response.close()


def send(method: str, url: str | httpx.URL, **options: Any) -> httpx.Response:
    with streamed(method, url, **options) as response:
        response.read()
    return response


def decode(response: httpx.Response, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(response.content, type=kind)
    except msgspec.DecodeError as error:
        raise GitHubError(f"{_name(response.request)} gave an unexpected answer ({error}).") from None


def _succeed(request: httpx.Request, repeatable: bool) -> httpx.Response:
    pauses = iter(_PAUSES)
    while True:
        pause = next(pauses, None)
        limited_for = None
        try:
            response = _client().send(request, stream=True)
            if response.is_success:
                return response
            response.read()
        except httpx.HTTPError as error:
            failure = _unreachable(request, error)
        else:
            limited_for = _rate_limit_seconds(response)
            failure = _refused(request, response, limited_for)
        transient = repeatable and (failure.status is None or failure.status >= 500)
        if pause is None or not (transient if limited_for is None else limited_for <= RETRY_SECONDS):
            raise failure
        time.sleep(pause if limited_for is None else limited_for)


def _rate_limit_seconds(response: httpx.Response) -> float | None:
    if response.status_code not in (403, 429):
        return None
    if (seconds := retry_after(response.headers)) is not None:
        return seconds
    reset = response.headers.get("x-ratelimit-reset", "")
    if response.headers.get("x-ratelimit-remaining") == "0" and reset.isdecimal():
        return max(int(reset) - time.time(), 0) + 1
    if response.status_code == 429 or "rate limit" in response.text.lower():
        return _SECONDARY_LIMIT_SECONDS
    return None


def _refused(request: httpx.Request, response: httpx.Response, limited_for: float | None) -> GitHubError:
    try:
        complaint = decode(response, _Complaint)
    except GitHubError:
        complaint = _Complaint()
    said = preview(complaint.message or complaint.msg or response.reason_phrase, 300).rstrip(".")
    message = f"{_name(request)} gave {response.status_code}: {said}."
    if limited_for is not None:
        message += f" That is GitHub's rate limit: try again in {limited_for / 60 + 1:.0f} min."
    return GitHubError(message, response.status_code, rate_limited=limited_for is not None)


def _unreachable(request: httpx.Request, error: httpx.HTTPError) -> GitHubError:
    return GitHubError(f"{_name(request)} got no answer from {request.url.host} ({type(error).__name__}).")


def _name(request: httpx.Request) -> str:
    """Without the query, where a signed URL has its signature."""
    return f"{request.method} {request.url.path}"
