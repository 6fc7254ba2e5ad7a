"""Who may ask what, and from where."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from evalkit.dashboard.keys import Key, Keys

COOKIE = "evalkit_session"
_OWNER = Key("", "run")  # whoever is at the machine, where there is no sign-in
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, keys: Keys) -> None:
        self._keys = keys

    def admit(self, request: Request, action: str) -> Key:
        """The caller's key, if it allows the action."""
        refuse_other_sites(request)
        key = self._key(request)
        if key is None or (key is _OWNER and action == "upload"):
            needs = "An upload key is needed." if action == "upload" else "Sign in first."
            raise HTTPException(401, needs, {"WWW-Authenticate": "Bearer"})
        if not key.may(action):
            raise HTTPException(403, f"A key with the role '{key.role}' may not {action}.")
        return key

    def _key(self, request: Request) -> Key | None:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            if key := self._keys.find(secret.strip()):
                return key
            raise HTTPException(401, "The key is unknown or revoked.", {"WWW-Authenticate": "Bearer"})
        if self._keys.must_sign_in():
            return self._keys.of_session(request.cookies.get(COOKIE, ""))
        # A site can point its own name at 127.0.0.1, and a proxy can pass the world on to it.
        if not is_loopback(_hostname(request)) or any(name in request.headers for name in _PROXY_HEADERS):
            raise HTTPException(
                403,
                "Without sign-in, the dashboard answers only at localhost. To turn sign-in on: "
                "evalkit dashboard keys create NAME --role read",
            )
        return _OWNER


def refuse_other_sites(request: Request) -> None:
    """Browsers say where a request comes from, in headers that no page can set."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site is not None:
        is_own = site in ("same-origin", "none")
    else:  # plain HTTP, or not a browser
        is_own = origin is None or origin.partition("://")[2] == request.headers.get("host")
    if not is_own:
        raise HTTPException(403, "Requests from other sites are refused.")


def _hostname(request: Request) -> str:
    try:
        return urlsplit("//" + request.headers.get("host", "")).hostname or ""
    except ValueError:
        return ""


class SafetyHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = "no-store" if scope["path"].startswith("/api/") else "no-cache"
                MutableHeaders(scope=message).update({**_HEADERS, "Cache-Control": caching})
            await send(message)

        await self._app(scope, receive, send_with_headers)
