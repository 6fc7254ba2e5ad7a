"""An agent behind an HTTP endpoint."""

import asyncio
import os
import time
from urllib.request import getproxies, proxy_bypass

import aiohttp
from yarl import URL

from evalkit.agents.base import Agent, Request
from evalkit.agents.host import Host
from evalkit.agents.http_endpoint import resolve_endpoint
from evalkit.agents.http_mapping import ReplyPaths, RequestBody
from evalkit.agents.replies import TOO_LARGE, parse_reply
from evalkit.agents.worker.failures import retry_after
from evalkit.errors import AgentFailed, AgentRefused, ProviderUnavailable, StopRun
from evalkit.limits import MAX_REPLY_BYTES
from evalkit.response import Response
from evalkit.spec.suite import Row, Suite
from evalkit.spec.templates import TemplateError
from evalkit.text import preview

MAX_REDIRECTS = 5
CONNECT_SECONDS = 10.0


class HttpAgent(Agent):
    """Uses aiohttp, which takes a ninth of httpx's CPU time for a call."""

    def __init__(self, suite: Suite, host: Host) -> None:
        assert suite.spec.agent.http is not None
        self._suite = suite
        self._host = host
        self._spec = suite.spec.agent.http
        self._session: aiohttp.ClientSession | None = None

    async def start(self, rows: list[Row]) -> None:
        self._paths = ReplyPaths(self._suite, self._spec)
        self._body = RequestBody(self._suite, self._spec)
        self._body.check(rows)
        self._endpoint = resolve_endpoint(self._suite, self._spec, self._host.environment)
        self._url = URL(self._endpoint.url)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),  # no sample may remember another
            # An endpoint that cannot be reached must not pass for an agent that timed out.
            timeout=aiohttp.ClientTimeout(connect=min(CONNECT_SECONDS, self._suite.spec.agent.timeout / 2)),
            # Not trust_env, which would also send what ~/.netrc holds.
            proxy=_proxy(self._url),
        )

    async def call(self, request: Request) -> Response:
        try:
            body = self._body.encode(request)
        except TemplateError as error:  # on a later turn of a conversation, which `start` could not see
            raise StopRun(f"{self._suite.where('agent', 'http', 'body')}: {error}") from None
        timeout = self._suite.spec.agent.timeout
        started = time.perf_counter()
        try:
            async with asyncio.timeout(timeout):
                reply, content = await self._send(body)
        except aiohttp.ClientSSLError as error:
            raise StopRun(
                f"No secure connection to {self._spec.url}: {error.os_error}. "
                "Check the URL's scheme, or point SSL_CERT_FILE at the server's authority."
            ) from None
        except ValueError as error:  # such as a password in the URL beside an Authorization header
            raise StopRun(
                f"Cannot send to {self._spec.url}. Check the URL, the headers and the proxy: {error}"
            ) from None
        except aiohttp.ClientError as error:
            raise ProviderUnavailable(
                f"The connection to {self._spec.url} failed: {_cause(error)}."
            ) from None
        except TimeoutError:
            raise AgentFailed(f"The request timed out after {timeout:g} s.") from None
        seconds = time.perf_counter() - started
        self._check_status(reply, content)
        response = self._paths.read(parse_reply(_text(reply, content)))
        response.seconds = seconds
        return response

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()

    async def _send(self, body: bytes) -> tuple[aiohttp.ClientResponse, bytearray]:
        assert self._session is not None
        url = self._url
        for _ in range(MAX_REDIRECTS + 1):
            async with self._session.request(
                self._spec.method, url, data=body, headers=self._endpoint.headers, allow_redirects=False
            ) as reply:
                content = await _read(reply)
            target = _redirect(reply, url)
            if target is None:
                break
            url = target
        return reply, content

    def _check_status(self, reply: aiohttp.ClientResponse, content: bytearray) -> None:
        if 200 <= reply.status < 300:
            return
        cause = f"{self._spec.url} answered {reply.status}"
        if 300 <= reply.status < 400:
            raise AgentFailed(
                f"{cause}, a redirect to {preview(reply.headers.get('location', 'nowhere'))}. "
                "Only 307 and 308 within one host are followed. Put the final address in `url`."
            )
        said = preview(content.decode(errors="replace").strip(), 500)
        cause += f": {said}" if said else "."
        if reply.status in (408, 429) or reply.status >= 500:
            raise ProviderUnavailable(cause, retry_after(reply.headers))
        if reply.status == 401:
            names = " and ".join(self._endpoint.key_variables)
            remedy = f"Check {names}." if names else "Send a key in `headers`, as ${VAR}."
            raise AgentRefused(f"The endpoint refused the request. {remedy} {cause}")
        raise AgentFailed(cause)


async def _read(reply: aiohttp.ClientResponse) -> bytearray:
    """Counts bytes after decompression, which aiohttp does a piece at a time."""
    content = bytearray()
    async for chunk in reply.content.iter_any():
        content += chunk
        if len(content) > MAX_REPLY_BYTES:
            raise AgentFailed(TOO_LARGE)
    return content


def _cause(error: aiohttp.ClientError) -> str:
    """Not str(error), which may hold the URL, re-encoded so that a key in it is not masked."""
    if isinstance(error, OSError) and error.errno:
        return os.strerror(error.errno) if error.errno > 0 else str(error.strerror)  # else DNS's
    return type(error).__name__


def _redirect(reply: aiohttp.ClientResponse, url: URL) -> URL | None:
    """Only one that keeps the body, and takes it and the headers to no other scheme, host or port."""
    if reply.status not in (307, 308):
        return None
    try:
        target = url.join(URL(reply.headers["location"]))
        return (
            target if (target.scheme, target.host, target.port) == (url.scheme, url.host, url.port) else None
        )
    except (KeyError, ValueError):
        return None


def _text(reply: aiohttp.ClientResponse, content: bytearray) -> str:
    if reply.content_type == "text/event-stream":
        raise AgentFailed(
            "The reply is a stream of events. Ask for one whole reply, as with `stream: false`."
        )
    if not content:
        raise AgentFailed(f"The reply has status {reply.status} and no body. Send text or JSON.")
    charset = reply.charset or "utf-8"
    try:
        return content.decode(charset).removeprefix("\ufeff")
    except (UnicodeDecodeError, LookupError):
        raise AgentFailed(f"The reply is not text in {preview(charset, 40)}. Send UTF-8.") from None


def _proxy(url: URL) -> str | None:
    host = url.host or ""
    if host in ("localhost", "127.0.0.1", "::1") or proxy_bypass(host):
        return None
    return getproxies().get(url.scheme)
