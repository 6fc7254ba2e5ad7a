"""The Usage family: money, tokens and time."""

from math import inf
from typing import Annotated

from msgspec import Meta

from evalkit.assertions.base import PASSED, Case, Check, Finding
from evalkit.assertions.kinds import quoted, unreported
from evalkit.errors import Undecided
from evalkit.response import Usage
from evalkit.spec.sections import NonNegative, Share, doc
from evalkit.text import counted

_NO_USAGE = Usage()


def _dollars(amount: float) -> str:
    return "$" + f"{amount:,.9f}".rstrip("0").rstrip(".")


class CostBelow(Check, kw_only=True):
    """Passes when the agent's answer cost less than this."""

    key = "cost_below"
    value: Annotated[
        NonNegative, doc("US dollars; strict. The reported cost, else by `prices`, else by litellm's table.")
    ]

    def describe(self) -> str:
        return f"costs less than {_dollars(self.value)}"

    def cannot_fail(self) -> bool:
        return self.value == inf

    def check(self, case: Case) -> Finding:
        if (cost := case.spend.agent_usd) is None:
            raise self._unknown(case)
        if round(cost, 12) < self.value:  # a sum of floats can land just under a limit that it equals
            return PASSED
        return Finding(False, f"Expected a cost below {_dollars(self.value)}; found {_dollars(cost)}")

    def _unknown(self, case: Case) -> Undecided:
        usage, model = case.response.usage or _NO_USAGE, case.response.model
        if usage.input_tokens is None or usage.output_tokens is None:
            return unreported("its cost", "`cost_usd`, or `model` and `usage` with input and output tokens")
        if not model:
            return unreported("its model, so its tokens have no price", "`model` or `cost_usd`")
        return Undecided(
            f"No price is known for the model {quoted(model)}. Add it under `prices:` in the spec, "
            "have the agent return `cost_usd`, or assert `tokens_below` instead."
        )


class TokensBelow(Check, kw_only=True):
    """Passes when the agent used fewer tokens than this, input and output together."""

    key = "tokens_below"
    value: Annotated[int, Meta(ge=1), doc("The limit, which is strict. Cached input tokens count.")]

    def describe(self) -> str:
        return f"uses fewer than {counted(self.value, 'token')}"

    def check(self, case: Case) -> Finding:
        usage = case.response.usage or _NO_USAGE
        if usage.input_tokens is None or usage.output_tokens is None:
            raise unreported("its token usage", "`usage` with `input_tokens` and `output_tokens`")
        total = usage.input_tokens + usage.output_tokens
        if total < self.value:
            return PASSED
        return Finding(
            False,
            f"Expected fewer than {counted(self.value, 'token')}; "
            f"found {total:,} ({usage.input_tokens:,} in, {usage.output_tokens:,} out)",
        )


class DurationBelow(Check, kw_only=True):
    """Passes when the agent answered in less time than this. Queueing does not count."""

    key = "duration_below"
    value: Annotated[NonNegative, doc("Seconds; strict.")]

    def describe(self) -> str:
        return f"takes less than {self.value:g} s"

    def cannot_fail(self) -> bool:
        return self.value == inf

    def check(self, case: Case) -> Finding:
        if (seconds := case.response.seconds) is None:
            raise Undecided(
                "The response has no duration. Record `seconds` with it, or run the agent itself."
            )
        if seconds < self.value:
            return PASSED
        return Finding(False, f"Expected less than {self.value:g} s; found {seconds:.4g} s")


class CacheHitRateAbove(Check, kw_only=True):
    """Passes when more than this share of the input tokens came from the provider's prompt cache."""

    key = "cache_hit_rate_above"
    value: Annotated[Share, doc("From 0 to 1; strict.")]

    def describe(self) -> str:
        return f"has a cache hit rate above {self.value:g}"

    def check(self, case: Case) -> Finding:
        usage = case.response.usage or _NO_USAGE
        cached, total = usage.cache_read_tokens, usage.input_tokens
        if cached is None or not total:
            raise unreported("its cache usage", "`usage` with `input_tokens` and `cache_read_tokens`")
        if cached > total:
            raise Undecided(
                f"The agent reported {cached:,} cached tokens of {total:,} input tokens. "
                "Have it count the cached ones in `input_tokens` too."
            )
        if cached / total > self.value:
            return PASSED
        return Finding(
            False,
            f"Expected a cache hit rate above {self.value:g}; "
            f"found {cached / total:.3g} ({cached:,} of {counted(total, 'input token')})",
        )
