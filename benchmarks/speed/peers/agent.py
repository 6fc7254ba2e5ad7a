"""The agent that every tool evaluates."""

import asyncio
import os

DELAY = float(os.environ.get("AGENT_SECONDS", "0"))


async def answer(question):
    if DELAY:
        await asyncio.sleep(DELAY)
    return f"Thank you for asking. Your order {question.split()[-1]} ships within 3 working days."
