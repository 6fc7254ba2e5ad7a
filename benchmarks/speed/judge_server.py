"""A judge on loopback that takes a fixed time, approves of everything, and costs next to no CPU."""

import asyncio
import json
import threading
from typing import Any

from aiohttp import web


class JudgeServer:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self.prompt_sizes: list[int] = []
        loop = asyncio.new_event_loop()
        self.url = loop.run_until_complete(self._listen())
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _listen(self) -> str:
        app = web.Application()
        app.router.add_post("/v1/chat/completions", self._chat)
        app.router.add_post("/v1/embeddings", self._embed)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        return f"http://127.0.0.1:{runner.addresses[0][1]}/v1"

    async def _chat(self, request: web.Request) -> web.Response:
        body = await request.json()
        self.prompt_sizes.append(sum(len(json.dumps(m["content"])) for m in body["messages"]))
        await asyncio.sleep(self._seconds)
        message: dict[str, Any] = {"role": "assistant", "content": None}
        if tools := body.get("tools"):  # pydantic-evals
            arguments = json.dumps({"reason": "It does.", "pass": True, "score": 1})
            function = {"name": tools[0]["function"]["name"], "arguments": arguments}
            message["tool_calls"] = [{"id": "call", "type": "function", "function": function}]
        else:
            message["content"] = json.dumps({"reasoning": "It does.", "reason": "It does.", "score": 10})
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if tools else "stop"}
        usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
        head = {"id": "reply", "object": "chat.completion", "created": 1, "model": body["model"]}
        return web.json_response({**head, "choices": [choice], "usage": usage})

    async def _embed(self, request: web.Request) -> web.Response:
        body = await request.json()
        self.prompt_sizes.append(len(json.dumps(body["input"])))
        await asyncio.sleep(self._seconds)
        data = [
            {"object": "embedding", "index": n, "embedding": [0.5] * 384} for n in range(len(body["input"]))
        ]
        usage = {"prompt_tokens": 100, "total_tokens": 100}
        return web.json_response({"object": "list", "model": body["model"], "data": data, "usage": usage})
