"""A support agent that uses tools, and tries the next model when one is down."""

import json

import stand_in
from shop import TOOLS, Shop

CHAIN = ["stand-in/primary", "stand-in/backup"]  # or litellm names, such as anthropic/claude-sonnet-5
MAX_STEPS = 6
PROMPT = """You are a shop's support agent. Look an order up before you speak of it.
Refund an order only within 30 days of its delivery."""


def answer(question, messages, provider=None, model=None):
    # A variant pins one hop, or the backup would be tested only on the day that it is needed.
    chain = [f"{provider}/{model}"] if model else list(CHAIN)
    failovers = []
    shop = Shop()
    transcript = [{"role": "system", "content": PROMPT}, *messages]
    for _ in range(MAX_STEPS):
        reply = _ask(chain, failovers, transcript)
        transcript.append(reply)
        if not reply.get("tool_calls"):
            break
        for call in reply["tool_calls"]:
            result = shop.use(call["function"]["name"], **json.loads(call["function"]["arguments"]))
            transcript.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
    provider, _, model = chain[0].partition("/")
    return {"messages": transcript, "provider": provider, "model": model, "failovers": failovers}


def _ask(chain, failovers, messages):
    while len(chain) > 1:
        try:
            return _complete(chain[0], messages)
        except Exception:
            failovers.append(chain.pop(0))
    return _complete(chain[0], messages)


def _complete(model, messages):
    if model.startswith("stand-in/"):
        return stand_in.complete(model, messages)
    import litellm

    return litellm.completion(model=model, messages=messages, tools=TOOLS).choices[0].message.model_dump()
