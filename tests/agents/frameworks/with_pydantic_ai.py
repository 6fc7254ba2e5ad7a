"""Agents of pydantic-ai. They run in the frameworks' environment."""

import os

import pydantic
from pydantic_ai import Agent, DeferredToolRequests, Tool
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider

provider = OpenAIProvider(base_url=os.environ["MODEL_SERVER"], api_key="none")


class Forecast(pydantic.BaseModel):
    sky: str


def get_weather(city: str) -> str:
    return f"sunny in {city}"


async def answer(question, row):
    model = OpenAIChatModel(row.get("model", "small"), provider=provider)
    settings = {
        "tools": {"tools": [get_weather]},
        "responses": {"model": OpenAIResponsesModel("small", provider=provider)},
        "structured": {"output_type": Forecast},
        "approval": {
            "tools": [Tool(get_weather, requires_approval=True)],
            "output_type": [str, DeferredToolRequests],
        },
        "fallback": {"model": FallbackModel(OpenAIChatModel("gone", provider=provider), model)},
    }[row["via"]]
    return await Agent(**{"model": model, **settings}).run(question)
