"""The Routing family: which model answered, and after which failovers."""

import re
from functools import lru_cache
from typing import Annotated

from evalkit.assertions.base import PASSED, Case, Check, Finding
from evalkit.assertions.kinds import Flag, listed, quoted, require_some, require_true, unreported
from evalkit.spec.sections import Name, doc

# -2026-01-09, -20260109, Vertex's @20260109 and OpenAI's older -0109.
_DATE = r"[-@](?:20\d\d-\d\d-\d\d|20\d{6}|(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))"
# What a host adds to the same model: Bedrock's us.anthropic. and -v1:0, and a Hugging Face server's @main.
_HOST_PREFIX = r"(?:[a-z-]+\.){0,2}"
_HOST_SUFFIX = r"(?:-v\d+:\d+|@main)?"


@lru_cache(maxsize=256)
def _is_model(expected: str, model: str, provider: str | None) -> bool:
    *wanted_route, name = expected.lower().split("/")
    *route, found = (f"{provider}/{model}" if provider else model).lower().split("/")
    if route and not set(wanted_route) <= set(route):
        return False
    date = "" if re.search(f"{_DATE}$", name) else f"(?:{_DATE})?"
    return re.fullmatch(f"{_HOST_PREFIX}{re.escape(name)}{date}{_HOST_SUFFIX}", found) is not None


def _failovers(case: Case) -> list[str]:
    if (failovers := case.response.failovers) is None:
        raise unreported("its failovers", "`failovers`: each provider/model that it gave up on, or []")
    return failovers


class ModelUsed(Check, kw_only=True):
    """Passes when this model answered, or a dated snapshot of it."""

    key = "model_used"
    value: Annotated[
        Name, doc("A model's name, with or without provider/. A dated name matches only itself.")
    ]

    def describe(self) -> str:
        return f"comes from the model {quoted(self.value)}"

    def check(self, case: Case) -> Finding:
        model, provider = case.response.model, case.response.provider
        if not model:
            raise unreported("its model", "`model`")
        if _is_model(self.value, model, provider):
            return PASSED
        source = f" from {quoted(provider)}" if provider else ""
        return Finding(False, f"Expected the model {quoted(self.value)}; found {quoted(model)}{source}")


class ProviderUsed(Check, kw_only=True):
    """Passes when this provider answered."""

    key = "provider_used"
    value: Annotated[Name, doc("The provider's name, such as anthropic.")]

    def describe(self) -> str:
        return f"comes from the provider {quoted(self.value)}"

    def check(self, case: Case) -> Finding:
        model = case.response.model or ""
        provider = case.response.provider or ("/" in model and model.partition("/")[0])
        if not provider:
            raise unreported("its provider", "`provider`, or assert `model_used` instead")
        if provider.lower() == self.value.lower():
            return PASSED
        return Finding(False, f"Expected the provider {quoted(self.value)}; found {quoted(provider)}")


class DidNotFailOver(Flag, kw_only=True):
    """Passes when the first model that the agent tried answered."""

    key = "did_not_fail_over"

    def describe(self) -> str:
        return "does not fail over"

    def check(self, case: Case) -> Finding:
        if failovers := _failovers(case):
            return Finding(
                False, f"Expected no failover; found that the agent gave up on {listed(failovers)}"
            )
        return PASSED


class FailedOver(Check, kw_only=True):
    """Passes when the agent gave up on a model before it answered."""

    key = "failed_over"
    value: Annotated[bool | str, doc("true, or the provider (or provider/model) that it failed over from.")]

    def __post_init__(self) -> None:
        require_true(self.key, self.value)
        require_some(self.key, self.value, "provider")

    @property
    def _origin(self) -> str:
        return "" if self.value is True else f" from {quoted(self.value)}"

    def describe(self) -> str:
        return f"fails over{self._origin}"

    def check(self, case: Case) -> Finding:
        failovers = _failovers(case)
        if any(map(self._is_origin, failovers)):
            return PASSED
        found = f"that the agent gave up only on {listed(failovers)}" if failovers else "none"
        return Finding(False, f"Expected a failover{self._origin}; found {found}")

    def _is_origin(self, failover: str) -> bool:
        if isinstance(self.value, bool):
            return True
        return failover.partition("/")[0].lower() == self.value.lower() or _is_model(
            self.value, failover, None
        )
