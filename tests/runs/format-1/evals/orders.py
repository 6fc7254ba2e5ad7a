def answer(text, sample, provider=None, model=None):
    return {
        "output": "Lost." if (text, sample) == ("Where is order 2?", 1) else "Shipped.",
        "tool_calls": [{"name": "get_order", "arguments": {"id": text[-2]}, "result": "shipped"}],
        "usage": {"input_tokens": 100, "output_tokens": 5},
        "model": model,
        "cost_usd": 0.001,
    }
