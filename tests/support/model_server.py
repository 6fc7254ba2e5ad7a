"""A scriptable OpenAI-compatible server on loopback.

    with ModelServer(lambda request: verdict(9 if "refund" in request.text else 2)) as server:
        project.suite(judge=server.spec(), assertions=[{"judge": "Offers a refund."}])

A script takes a `Received` and returns text, a mapping (sent as JSON text) or a `Reply`. One such value, or
a list of them whose last one repeats, serves as a script too.
"""

import json
import re
import threading
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def verdict(score, reasoning="Because."):
    """A judge's usable reply, with a score from 0 to 10."""
    return {"reasoning": reasoning, "score": score}


def bag_of_words(text):
    """Texts that share words get similar vectors."""
    vector = [0.0] * 64
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % len(vector)] += 1
    return vector


@dataclass
class Received:
    number: int  # from 0
    path: str
    headers: dict[str, str]  # names in lower case
    body: dict

    @property
    def messages(self):
        return self.body.get("messages", [])

    @property
    def text(self):
        """The content of all messages."""
        contents = (message.get("content") or "" for message in self.messages)
        return "\n".join(part if isinstance(part, str) else json.dumps(part) for part in contents)


@dataclass
class Reply:
    content: str | dict | None = None  # with an error status, the error's message
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    tool_calls: list[tuple[str, dict]] = field(default_factory=list)  # name and arguments
    finish_reason: str | None = None
    model: str | None = None  # default: the one asked for
    usage: dict | None = field(default_factory=lambda: {"prompt_tokens": 100, "completion_tokens": 20})
    raw: bytes | Iterable[bytes] | None = None  # the whole HTTP body instead; an iterable is streamed

    def completion(self, request):
        content = json.dumps(self.content) if isinstance(self.content, dict) else self.content
        message = {"role": "assistant", "content": content}
        if self.tool_calls:
            message["tool_calls"] = [
                {
                    "id": f"call_{request.number}_{position}",
                    "type": "function",
                    "function": {"name": name, "arguments": json.dumps(arguments)},
                }
                for position, (name, arguments) in enumerate(self.tool_calls)
            ]
        finish_reason = self.finish_reason or ("tool_calls" if self.tool_calls else "stop")
        return {
            "id": f"chatcmpl-{request.number}",
            "object": "chat.completion",
            "created": 0,
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        }


class ModelServer:
    """`embed` maps a text to its vector. For embeddings, the script decides only status and headers."""

    def __init__(self, script=None, *, delay=0.0, embed=bag_of_words):
        self.script = verdict(10) if script is None else script
        self.delay = delay
        self.embed = embed
        self.requests = []
        self.most_in_flight = 0
        self._in_flight = 0
        self._lock = threading.Lock()

    def __enter__(self):
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def spec(self, model="openai/stand-in", **more):
        """For `judge:`, `embeddings:` or `agent:`. It needs no key."""
        return {"model": model, "api_base": self.url, **more}

    def answer(self, path, headers, body):
        with self._lock:
            request = Received(len(self.requests), path, headers, body)
            self.requests.append(request)
            self._in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            time.sleep(self.delay)
            reply = self._scripted(request)
            return reply, self._body(request, reply)
        finally:
            with self._lock:
                self._in_flight -= 1

    def _scripted(self, request):
        reply = self.script(request) if callable(self.script) else self.script
        if isinstance(reply, list):
            reply = reply[min(request.number, len(reply) - 1)]
        return reply if isinstance(reply, Reply) else Reply(reply)

    def _body(self, request, reply):
        if reply.raw is not None:
            return reply.raw
        if reply.status != 200:
            return json.dumps({"error": {"message": reply.content or "Scripted failure."}}).encode()
        if request.path.endswith("/embeddings"):
            texts = request.body["input"]
            vectors = map(self.embed, [texts] if isinstance(texts, str) else texts)
            data = [{"object": "embedding", "index": n, "embedding": v} for n, v in enumerate(vectors)]
            body = {"object": "list", "data": data}
        else:
            body = reply.completion(request)
        body["model"] = reply.model or request.body.get("model")
        if reply.usage is not None:
            total = reply.usage["prompt_tokens"] + reply.usage.get("completion_tokens", 0)
            body["usage"] = {**reply.usage, "total_tokens": total}
        return json.dumps(body).encode()


class _Http(ThreadingHTTPServer):
    request_queue_size = 1024


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # a client may hang up
            super().handle()

    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply, body = self.server.owner.answer(self.path, headers, json.loads(sent or "{}"))
        self.send_response(reply.status)
        whole = isinstance(body, bytes)
        framing = {"Content-Length": str(len(body))} if whole else {"Connection": "close"}
        for name, value in {"Content-Type": "application/json", **framing, **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in [body] if whole else body:
            self.wfile.write(chunk)

    do_GET = do_POST

    def log_message(self, *_):
        pass
