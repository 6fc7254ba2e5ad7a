"""Agents that return the clients' own replies. They run in the frameworks' environment."""

import os

import anthropic
import litellm
import openai
import pydantic

URL = os.environ["MODEL_SERVER"]
gpt = openai.OpenAI(base_url=URL, api_key="none")
claude = anthropic.Anthropic(base_url=URL.removesuffix("/v1"), api_key="none")


class Forecast(pydantic.BaseModel):
    sky: str


def answer(question, messages, row):
    ask = {"model": row.get("model", "small")}
    chat = {**ask, "messages": messages}
    return {
        "chat": lambda: gpt.chat.completions.create(**chat),
        "chat.parse": lambda: gpt.chat.completions.parse(**chat, response_format=Forecast),
        "chat.message": lambda: [*messages, gpt.chat.completions.create(**chat).choices[0].message],
        "chat.dump": lambda: gpt.chat.completions.create(**chat).model_dump(),
        "chat.stream": lambda: gpt.chat.completions.create(**chat, stream=True),
        "responses": lambda: gpt.responses.create(**ask, input=question),
        "responses.parse": lambda: gpt.responses.parse(**ask, input=question, text_format=Forecast),
        "responses.dump": lambda: gpt.responses.create(**ask, input=question).model_dump(),
        "anthropic": lambda: claude.messages.create(**chat, max_tokens=99),
        "anthropic.dump": lambda: claude.messages.create(**chat, max_tokens=99).model_dump(),
        "litellm": lambda: litellm.completion(
            f"openai/{ask['model']}", messages, api_base=URL, api_key="none"
        ),
        "litellm.anthropic": lambda: litellm.completion(
            "anthropic/small", messages, api_base=URL.removesuffix("/v1"), api_key="none"
        ),
        "litellm.responses": lambda: litellm.responses(
            question, "openai/small", api_base=URL, api_key="none"
        ),
    }[row["via"]]()
