"""A small routed HTTP server on loopback."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def bearer(self):
        return (self.headers["Authorization"] or "").removeprefix("Bearer ")


@dataclass
class Reply(Exception):
    """Return it or raise it. A body that is not bytes is sent as JSON."""

    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)


class Loopback:
    def __init__(self, routes):
        """`routes` holds (method, pattern, handler); a handler takes the request and the pattern's groups."""
        self.requests = []
        self._routes = routes
        self._faults = []
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.answer = self._answer
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def fail(self, pattern, status, message="Server Error", headers=None, times=1000):
        """The next requests whose `METHOD /path` matches get this answer."""
        self._faults.append(
            (pattern, [Reply(status, {"message": message, "msg": message}, headers or {})] * times)
        )

    def _answer(self, request):
        with self._lock:
            self.requests.append(request)
            for pattern, replies in self._faults:
                if replies and re.search(pattern, f"{request.method} {request.path}"):
                    return replies.pop()
            for method, pattern, handler in self._routes:
                if method == request.method and (found := re.fullmatch(pattern, request.path)):
                    try:
                        result = handler(request, *found.groups())
                    except Reply as reply:
                        return reply
                    return result if isinstance(result, Reply) else Reply(200, result)
            return Reply(404, {"message": "Not Found"})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        request = Request(self.command, unquote(url.path), dict(parse_qsl(url.query)), self.headers, body)
        reply = self.server.answer(request)
        raw = isinstance(reply.body, bytes)
        content = reply.body if raw else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        kind = {} if raw else {"Content-Type": "application/json"}
        for name, value in {**kind, **reply.headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = _serve

    def log_message(self, *_):
        pass
