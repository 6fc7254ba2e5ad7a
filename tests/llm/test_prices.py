import json

import pytest

from evalkit.errors import EvalkitError, MissingSecret
from evalkit.llm.cache import Cache
from evalkit.llm.families import same_family
from evalkit.llm.models import Models
from evalkit.llm.prices import Prices
from evalkit.response import Response, Usage
from evalkit.spec.sections import ModelSpec, Price
from tests.support.model_server import Reply

NOVA = Price(input=2, output=10, cache_read=0.5)
MILLION = Usage(1_000_000, 0)
TABLE = {
    "zeta-1": {"litellm_provider": "acme", "input_cost_per_token": 3e-6, "output_cost_per_token": 4e-6},
    "x": 1,
}


@pytest.mark.parametrize(
    ("model", "provider", "listed_as"),
    [
        ("acme/nova-2", None, "acme/nova-2"),
        ("nova-2", "Acme", "acme/nova-2"),
        ("nova-2", None, "acme/nova-2"),
        ("nova-2-2026-01-09", "acme", "acme/nova-2"),
        ("nova-2-20260109", None, "acme/nova-2"),
        ("nova-2-lite", "acme", None),
        ("nova-2", "other", None),
        ("openai/gpt-4o", None, "gpt-4o"),
        ("gpt-4o-2024-05-13", "openai", "gpt-4o-2024-05-13"),
        ("gpt-4o", "azure", "azure/gpt-4o"),
        ("gpt-4o", "primary", "gpt-4o"),
        ("ollama/gpt-4o", None, None),
        ("gpt-4o-imaginary", "openai", None),
    ],
)
def test_only_the_models_own_price_is_used(tmp_path, model, provider, listed_as):
    quote = Prices({"acme/nova-2": NOVA}, tmp_path).lookup(model, provider)
    assert (quote and quote.name) == listed_as


def test_cost(tmp_path):
    cost = Prices({"nova": NOVA, "gpt-4o": Price(input=7, output=0)}, tmp_path).cost
    assert cost(Response(model="nova", usage=Usage(1000, 100, 400, 100))) == pytest.approx(0.0024)
    assert cost(Response(model="nova", usage=MILLION, cost_usd=0)) == 0
    assert cost(Response(model="gpt-4o-2024-05-13", usage=MILLION)) == 7
    assert cost(Response(usage_by_model={"nova": MILLION, "gpt-4o": MILLION})) == 9
    for unknown in (
        Response(model="nova"),
        Response(usage=MILLION),
        Response(model="nova", usage=Usage(input_tokens=5)),
        Response(model="nova", usage=MILLION, usage_by_model={"nova": MILLION, "": MILLION}),
    ):
        assert cost(unknown) is None


@pytest.mark.parametrize(
    ("judge", "agent", "same"),
    [
        ("anthropic/claude-sonnet-5", "bedrock/us.anthropic.claude-haiku-4-5-v1:0", True),
        ("openai/o3", "gpt-5.4-2026-03-05", True),
        ("ollama/llama3.2", "meta-llama/Llama-3.3-70B", True),
        ("groq/mixtral-8x7b", "mistral-large-latest", True),
        ("openai/home-made", "home-made@main", True),
        ("openai/gpt-5.4", "openai/qwen3", False),
        ("ollama/qwen3", "ollama/mistral", False),
        ("openai/home-made", "openai/another", False),
    ],
)
def test_families(judge, agent, same):
    assert same_family(judge, agent) == same


def test_keys_are_demanded_by_name(monkeypatch):
    def require(model, **spec):
        Models(Cache.disabled()).require(ModelSpec(model=model, **spec), "a.eval.yaml:3")

    local = "http://127.0.0.1:1/v1"
    for model, spec, variable in [
        ("openai/gpt-5.4", {}, "OPENAI_API_KEY"),
        ("claude-sonnet-5", {}, "ANTHROPIC_API_KEY"),
        ("azure/mine", {"api_base": local}, "AZURE_API_KEY"),
        ("openai/mine", {"api_base": local, "api_key_env": "MY_LOGIN"}, "MY_LOGIN"),
    ]:
        monkeypatch.setenv(variable, "")  # as a fork's workflow sets it
        with pytest.raises(MissingSecret, match=f"^a.eval.yaml:3: .*{variable}"):
            require(model, **spec)
    with pytest.raises(EvalkitError, match="http://"):
        require("openai/mine", api_base="127.0.0.1:1")
    require("openai/mine", api_base=local)
    require("ollama/llama3")
    monkeypatch.setenv("OPENAI_BASE_URL", local)
    require("openai/mine")


def test_the_command_shows_each_price_and_its_source(project):
    project.suite(
        "def answer(text):\n    return {'output': text, 'model': 'gpt-4o', 'provider': 'openai'}",
        judge={"model": "openai/imaginary"},
        embeddings={"model": "acme/nova-2"},
        prices={"nova-2": {"input": 2, "output": 0}},
    )
    project.run()
    listed = {line["model"]: line for line in json.loads(project.evalkit("prices", "--json").stdout)}
    assert (listed["acme/nova-2"]["input"], listed["acme/nova-2"]["source"]) == (2, "the spec")
    assert listed["openai/gpt-4o"]["source"] == "litellm's table"
    assert listed["openai/imaginary"]["input"] is None
    assert "unknown" in project.evalkit("prices").stdout


def test_sync_replaces_the_table_only_with_a_sound_one(project, server):
    server.script = [
        Reply(raw=json.dumps(TABLE).encode()),
        Reply(status=500),
        Reply(raw=b"<html>"),
        Reply(raw=b"{}"),
    ]
    codes = [project.evalkit("prices", "--sync", "--url", server.url).code for _ in range(4)]
    assert codes == [0, 2, 2, 2]
    zeta, other = json.loads(project.evalkit("prices", "acme/zeta-1", "gpt-4o", "--json").stdout)
    assert (zeta["output"], zeta["source"], other["source"]) == (4, ".evalkit/prices.json", "litellm's table")
