"""A script for ModelServer that speaks OpenAI's chat and Responses APIs and Anthropic's.

The question says what the model does first: `call NAME ARGUMENTS`, `search`, or `say TEXT`. After a tool's
result it says "Sunny.". The model `gone` answers 404, and `unmetered` reports no usage.
"""

import json

from tests.agents import provider_replies as raw
from tests.support.model_server import Reply

TOOL_RESULTS = ('"role": "tool"', '"function_call_output"', '"tool_result"')


def forecast(request):
    model = request.body["model"]
    if model == "gone":
        return Reply(status=404)
    messages = request.body.get("messages") or request.body["input"]
    order = (
        "say Sunny." if any(mark in json.dumps(messages[-1]) for mark in TOOL_RESULTS) else _asked(messages)
    )
    verb, _, rest = order.partition(" ")
    calls = [tuple(rest.split(" ", 1))] if verb == "call" else []
    text = None if calls else rest or "Sunny."
    if "/responses" in request.path:
        items = [raw.function_call(*call) for call in calls] or [raw.output_message(text)]
        body = raw.responses([raw.WEB_SEARCH_CALL] * (verb == "search") + items)
    elif "/messages" in request.path:
        uses = [{"type": "tool_use", "id": "toolu_1", "name": n, "input": json.loads(a)} for n, a in calls]
        body = raw.anthropic(
            raw.ANTHROPIC_SEARCH * (verb == "search") + (uses or [{"type": "text", "text": text}])
        )
    else:
        body = raw.chat(text, calls)
    if model == "unmetered":
        del body["usage"]
    return Reply(
        raw=json.dumps({**body, "id": f"{body['id']}{request.number}", "model": f"{model}-2031"}).encode()
    )


def _asked(messages):
    content = messages if isinstance(messages, str) else messages[-1]["content"]
    return content if isinstance(content, str) else content[0]["text"]
