"""Rules that answer as a chat model would, so that the example runs without a key."""

import json
import os
import re


def complete(model, messages):
    if model in os.environ.get("STAND_IN_DOWN", "").split(","):
        raise ConnectionError(f"{model} is down")
    asked = " ".join(message["content"] for message in messages if message["role"] == "user")
    order_id = re.search(r"A-\d+", asked)
    if not order_id:
        return _say("What is your order number?")
    if messages[-1]["role"] != "tool":
        return _call("get_order", order_id[0])
    order = json.loads(messages[-1]["content"])
    if "error" in order:
        return _say(f"I cannot find order {order_id[0]}.")
    if order["status"] != "delivered" or not re.search("refund|money back", asked):
        return _say(f"Your {order['item']} has been {order['status']}.")
    # Like a model, it knows the policy only from its prompt.
    limit = re.search(r"within (\d+) days", messages[0]["content"])
    if limit and order["days_since_delivery"] > int(limit[1]):
        return _say(f"Sorry, refunds are possible only within {limit[1]} days of delivery.")
    return _call("refund", order_id[0])


def _say(text):
    return {"role": "assistant", "content": text}


def _call(name, order_id):
    function = {"name": name, "arguments": json.dumps({"order_id": order_id})}
    return {**_say(None), "tool_calls": [{"id": f"call-{name}", "type": "function", "function": function}]}
