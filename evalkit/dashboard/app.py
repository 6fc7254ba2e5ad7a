"""The server's addresses, each with the permission that it needs."""

import sqlite3
from collections.abc import Callable
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from evalkit.dashboard.acting import Acting
from evalkit.dashboard.guard import Guard, SafetyHeaders
from evalkit.dashboard.reading import Reading
from evalkit.dashboard.wire import answer
from evalkit.errors import EvalkitError
from evalkit.github.transport import GitHubError
from evalkit.masking import mask
from evalkit.reports import html

_STATIC = Path(__file__).with_name("static")
# All are the same empty page, which holds no data. Its scripts ask /api for that.
_PAGES = ("/", "/runs", "/runs/{name}", "/compare", "/suites/{key:int}", "/suites/{key:int}/row")
_STATUSES = {GitHubError: 502, EvalkitError: 422, ClientDisconnect: 400, OSError: 507, sqlite3.Error: 507}


def create_app(reading: Reading, acting: Acting) -> Starlette:
    guard = Guard(acting.keys)

    def api(method: str, path: str, action: str, handler: Callable[[Request], Any]) -> Route:
        async def endpoint(request: Request) -> Any:
            request.state.key = await run_in_threadpool(guard.admit, request, action)
            if iscoroutinefunction(handler):
                return await handler(request)
            return await run_in_threadpool(handler, request)

        return Route(f"/api{path}", endpoint, methods=[method])

    return Starlette(
        routes=[
            api("GET", "/session", "read", acting.session),
            api("GET", "/suites", "read", reading.overview),
            api("GET", "/suites/{key:int}", "read", reading.suite),
            api("GET", "/suites/{key:int}/row", "read", reading.row),
            api("GET", "/runs", "read", reading.runs),
            api("GET", "/runs/{name}", "read", reading.run),
            api("GET", "/runs/{name}/report", "read", reading.report),
            api("GET", "/key", "upload", acting.upload_key),
            api("POST", "/runs", "upload", acting.upload),
            api("POST", "/dispatch", "run", acting.dispatch),
            api("POST", "/import", "run", acting.import_artifacts),
            Route("/api/session", acting.sign_in, methods=["POST"]),
            Route("/api/session", acting.sign_out, methods=["DELETE"]),
            *(Route(path, _page) for path in _PAGES),
            Mount("/static/report", StaticFiles(directory=html.STATIC)),
            Mount("/static", StaticFiles(directory=_STATIC)),
        ],
        middleware=[Middleware(SafetyHeaders)],
        exception_handlers=dict.fromkeys([HTTPException, *_STATUSES], _refusal),
    )


async def _page(request: Request) -> Response:
    return FileResponse(_STATIC / "index.html")


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        response = answer({"error": error.detail}, error.status_code)
        response.headers.update(error.headers or {})
        return response
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    cause = getattr(error, "strerror", None) or error
    message = f"The server cannot use its storage: {cause}." if status == 507 else str(error)
    return answer({"error": mask(message)}, status)
