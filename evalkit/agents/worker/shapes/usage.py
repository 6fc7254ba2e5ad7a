"""Token counts, however a provider names them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .values import field, first, known

Usage = dict[str, Any]


def read_usage(usage: Any) -> Usage | None:
    """`input_tokens` always includes the cached ones."""
    if usage is None:
        return None
    details = first(usage, "prompt_tokens_details", "input_tokens_details", "input_token_details")
    read = first(usage, "cache_read_tokens", "cache_read_input_tokens")
    written = first(usage, "cache_write_tokens", "cache_creation_input_tokens")
    counts = known(
        input_tokens=first(usage, "prompt_tokens", "input_tokens"),
        output_tokens=first(usage, "completion_tokens", "output_tokens"),
        cache_read_tokens=first(details, "cached_tokens", "cache_read") if read is None else read,
        cache_write_tokens=(
            first(details, "cache_write_tokens", "cache_creation_tokens", "cache_creation")
            if written is None
            else written
        ),
    )
    for name, count in counts.items():
        counts[name] = _whole(name, count)
    if field(usage, "prompt_tokens") is None and "input_tokens" in counts:
        # Anthropic counts these apart. litellm repeats the names, but beside a prompt_tokens that has them.
        for name in ("cache_read_input_tokens", "cache_creation_input_tokens"):
            counts["input_tokens"] += _whole(name, field(usage, name) or 0)
    return counts or None


def measured(usage: Any) -> Usage | None:
    """For clients and frameworks, which put zeros where the provider reported nothing."""
    counts = read_usage(usage)
    return counts if counts and (counts.get("input_tokens") or counts.get("output_tokens")) else None


def spent(calls: Sequence[tuple[str | None, Usage | None]]) -> dict[str, Any]:
    """The fields of a response for these model calls, each a model's name and its usage."""
    by_model: dict[str | None, list[Usage | None]] = {}
    for model, usage in calls:
        by_model.setdefault(model, []).append(usage)
    total = _total([usage for _, usage in calls])
    apart = total and len(by_model) > 1
    return known(
        model=calls[-1][0] if calls else None,
        usage=total,
        usage_by_model={model or "": _total(each) for model, each in by_model.items()} if apart else None,
    )


def _total(usages: list[Usage | None]) -> Usage | None:
    """Unknown if a call's is: the rest would pass for the whole."""
    total: Usage = {}
    for usage in usages:
        if usage is None:
            return None
        for name, count in usage.items():
            total[name] = total.get(name, 0) + count
    for name in ("input_tokens", "output_tokens"):
        if not all(usage and name in usage for usage in usages):
            total.pop(name, None)
    return total or None


def _whole(name: str, count: Any) -> int:
    if isinstance(count, float) and count.is_integer():
        count = int(count)
    if isinstance(count, bool) or not hasattr(count, "__index__") or count < 0:
        raise ValueError(f"The agent's usage.{name} must be a whole number, 0 or more, or be left out.")
    return int(count)
