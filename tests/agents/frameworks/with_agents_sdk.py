"""Agents of the OpenAI Agents SDK. They run in the frameworks' environment."""

import os

import openai
import pydantic
from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_default_openai_client

client = openai.AsyncOpenAI(base_url=os.environ["MODEL_SERVER"], api_key="none")
set_default_openai_client(client, use_for_tracing=False)


class Forecast(pydantic.BaseModel):
    sky: str


def get_weather(city: str) -> str:
    return f"sunny in {city}"


async def answer(messages, row):
    tools = [function_tool(get_weather)]
    expert = Agent("expert", model="large")
    settings = {
        "tools": {"tools": tools},
        "chat": {"tools": tools, "model": OpenAIChatCompletionsModel("small", client)},
        "structured": {"output_type": Forecast},
        "approval": {"tools": [function_tool(get_weather, needs_approval=True)]},
        "handoff": {"handoffs": [expert]},
        "nested": {"tools": [expert.as_tool("consult", "Asks the expert.")]},
    }[row["via"]]
    return await Runner.run(Agent("front", **{"model": row.get("model", "small"), **settings}), messages)
