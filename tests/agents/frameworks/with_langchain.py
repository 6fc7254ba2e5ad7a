"""LangGraph graphs and LangChain runnables. They run in the frameworks' environment."""

import os
from typing import TypedDict

import pydantic
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain_anthropic import ChatAnthropic
from langchain_core.documents import Document
from langchain_core.prompts import ChatPromptTemplate
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph

URL = os.environ["MODEL_SERVER"]


class Forecast(pydantic.BaseModel):
    sky: str


class Retrieval(TypedDict):
    question: str
    context: list[Document]
    output: str


class SyncOnlySaver(InMemorySaver):
    async def aget_tuple(self, config):
        raise NotImplementedError


def get_weather(city: str) -> str:
    """The weather in a city."""
    return f"sunny in {city}"


def gpt(model="small", **settings):
    return ChatOpenAI(model=model, base_url=URL, api_key="none", **settings)


def retrieve(state):
    return {"context": [Document("A passage.")], "output": f"On {state['question']}"}


claude = ChatAnthropic(model="small", base_url=URL.removesuffix("/v1"), api_key="none", max_tokens=99)
graph = create_agent(gpt(), [get_weather], checkpointer=InMemorySaver())
retrieval = StateGraph(Retrieval).add_node(retrieve).add_edge(START, "retrieve").compile(SyncOnlySaver())
chain = ChatPromptTemplate.from_template("{question}") | gpt()


def answer(messages, row):
    ask_first = HumanInTheLoopMiddleware({"get_weather": True})
    settings = {
        "tools": {},
        "responses": {"model": gpt(use_responses_api=True)},
        "standard_blocks": {"model": gpt(use_responses_api=True, output_version="v1")},
        "anthropic": {"model": claude},
        "structured": {"response_format": ToolStrategy(Forecast)},
        "approval": {"middleware": [ask_first], "checkpointer": InMemorySaver()},
    }[row["via"]]
    agent = create_agent(**{"model": gpt(row.get("model", "small")), "tools": [get_weather], **settings})
    config = {"configurable": {"thread_id": "only"}}
    return agent.invoke({"messages": messages}, config, version=row.get("version", "v1"))
