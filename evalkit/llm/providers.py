"""Where a model's server and key come from, known without importing litellm."""

import os
from typing import Any

from msgspec.structs import replace

from evalkit.errors import EvalkitError, MissingSecret
from evalkit.llm.price_table import bundled_table
from evalkit.masking import treat_as_secret
from evalkit.spec.sections import AgentSpec, ModelSpec
from evalkit.spec.suite import DEFAULT_VARIANT

# Any one of a provider's variables will do. Those not listed have other credentials, or none.
_KEY_VARIABLES = {
    "openai": ("OPENAI_API_KEY", "OPENAI_IDENTITY_PROVIDER_ID"),
    "anthropic": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_FEDERATION_RULE_ID"),
    "azure": ("AZURE_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_AD_TOKEN", "AZURE_CLIENT_ID"),
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "mistral": ("MISTRAL_API_KEY",),
    "groq": ("GROQ_API_KEY",),
    "deepseek": ("DEEPSEEK_API_KEY",),
    "xai": ("XAI_API_KEY",),
    "openrouter": ("OPENROUTER_API_KEY", "OR_API_KEY"),
    "cerebras": ("CEREBRAS_API_KEY",),
    "cohere": ("COHERE_API_KEY", "CO_API_KEY"),
    "cohere_chat": ("COHERE_API_KEY", "CO_API_KEY"),
    "voyage": ("VOYAGE_API_KEY", "VOYAGE_AI_API_KEY", "VOYAGE_AI_TOKEN"),
    "together_ai": ("TOGETHERAI_API_KEY", "TOGETHER_API_KEY", "TOGETHER_AI_API_KEY", "TOGETHER_AI_TOKEN"),
    "fireworks_ai": (
        "FIREWORKS_AI_API_KEY",
        "FIREWORKS_API_KEY",
        "FIREWORKSAI_API_KEY",
        "FIREWORKS_AI_TOKEN",
    ),
    "perplexity": ("PERPLEXITYAI_API_KEY", "PERPLEXITY_API_KEY"),
}
_KEY_PARAMS = {"api_key", "azure_ad_token"}
_NO_KEY = "none"  # clients refuse to send a request without some key


class Target:
    """A configured model, with what the environment adds to it."""

    def __init__(self, spec: ModelSpec) -> None:
        assert spec.model
        self.spec, self.model = spec, spec.model
        self.provider = provider_of(spec.model)
        if spec.api_key_env:
            treat_as_secret(spec.api_key_env)
        self._variables = (spec.api_key_env,) if spec.api_key_env else _KEY_VARIABLES.get(self.provider, ())
        self._set_variable = next(
            (name for name in self._variables if os.environ.get(name, "").strip()), None
        )

    def require(self, where: str) -> None:
        if self.spec.api_base and not self.spec.api_base.startswith(("http://", "https://")):
            raise EvalkitError(f"{where}: api_base must start with http:// or https://.")
        timeout = self.spec.params.get("timeout", 1)
        if not isinstance(timeout, int | float) or timeout <= 0:
            raise EvalkitError(f"{where}: params.timeout must be a number of seconds above 0.")
        if self._lacks_key and not self._may_be_keyless:
            raise MissingSecret(
                f"{where}: {self.model} needs a key, and {self._variables[0]} is not set. "
                "Set it, or name another variable with api_key_env."
            )

    def arguments(self) -> dict[str, Any]:
        """For litellm: the user's own parameters, and the way to the model."""
        arguments = {name: value for name, value in self.spec.params.items() if name != "stream"}
        arguments["model"] = self.model
        if self.spec.api_base:
            arguments["api_base"] = self.spec.api_base
        if self._lacks_key and self._may_be_keyless:
            arguments["api_key"] = _NO_KEY
        elif self._set_variable and (self.spec.api_key_env or self._set_variable.endswith("_API_KEY")):
            arguments.setdefault("api_key", os.environ[self._set_variable].strip())
        return arguments

    @property
    def has_known_key(self) -> bool:
        return bool(self._variables)

    @property
    def key_remedy(self) -> str:
        if self._set_variable:
            return f"Check the key in {self._set_variable}."
        variable = self._variables[0] if self._variables else f"{self.provider.upper()}_API_KEY"
        return f"Set the provider's key ({variable}), or name the variable that holds it with api_key_env."

    @property
    def _lacks_key(self) -> bool:
        return bool(self._variables) and not self._set_variable and _KEY_PARAMS.isdisjoint(self.spec.params)

    @property
    def _may_be_keyless(self) -> bool:
        return bool(_server(self.spec)) and not self.spec.api_key_env and self.provider != "azure"


def provider_of(model: str) -> str:
    """Empty for a bare name that litellm's table lacks."""
    if "/" in model:
        return model.partition("/")[0]
    return bundled_table().provider(model)


def identity(spec: ModelSpec) -> list[Any]:
    """All of a model's settings that can change its reply."""
    return [
        spec.model,
        _server(spec),
        {name: value for name, value in spec.params.items() if name != "timeout"},
    ]


def with_model(spec: ModelSpec, model: str) -> ModelSpec:
    """The same settings for another model, but never one provider's key or server for another's."""
    if spec.model is None or provider_of(spec.model) == provider_of(model):
        return replace(spec, model=model)
    return ModelSpec(model=model, params=spec.params)


def agent_model(agent: AgentSpec, variant: str | None) -> ModelSpec:
    """What a `model` agent calls."""
    spec = ModelSpec(
        model=agent.model, api_base=agent.api_base, api_key_env=agent.api_key_env, params=agent.params
    )
    return spec if variant is None or variant == DEFAULT_VARIANT else with_model(spec, variant)


def _server(spec: ModelSpec) -> str | None:
    if spec.api_base or not spec.model:
        return spec.api_base
    prefix = provider_of(spec.model).upper()
    return os.environ.get(f"{prefix}_BASE_URL") or os.environ.get(f"{prefix}_API_BASE")
