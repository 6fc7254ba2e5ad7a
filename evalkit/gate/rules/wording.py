"""Figures and names as the rules' sentences give them."""

from collections.abc import Sequence
from typing import Any

from evalkit.gate.drop import Measure
from evalkit.text import preview

_NAMED = 3


def figures(measure: Measure, *values: float) -> list[str]:
    """With as many digits as it takes to tell them apart."""
    for digits in range(6):
        shown = [
            f"{value:.{digits + 2}f}" if measure == "score" else f"{value:.{digits}%}" for value in values
        ]
        if len(set(shown)) == len({round(value, 7) for value in values}):
            break
    return shown


def share(value: float) -> str:
    return f"{value * 100:g}%"


def names(items: Sequence[str]) -> str:
    shown = ", ".join(preview(item, 60) for item in items[:_NAMED])
    return shown if len(items) <= _NAMED else f"{shown} and {len(items) - _NAMED:,} more"


def gate_yaml(settings: dict[str, Any]) -> str:
    import yaml

    return yaml.safe_dump({"gate": settings}, sort_keys=False, allow_unicode=True, width=1 << 30).rstrip("\n")
