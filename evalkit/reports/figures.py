"""Numbers as every report writes them."""

from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from evalkit.runs.summary import Change, SuiteSummary
from evalkit.text import counted

UNKNOWN = "unknown"
_UNITS = (("day", 86_400), ("hour", 3600), ("minute", 60))


def percent(share: float) -> str:
    """Never rounds to 0% or 100% what is not."""
    return f"{_inside(share, 0.001) * 100:.1f}".removesuffix(".0") + "%"


def score(value: float) -> str:
    return f"{_inside(value, 0.001):.3f}".removesuffix("0")


def points(share: float) -> str:
    """A difference between two pass rates."""
    size = f"{share * 100:.1f}".removesuffix(".0")
    return f"{size} {'point' if size == '1' else 'points'}"


def dollars(usd: float | None) -> str:
    if usd is None:
        return UNKNOWN
    if usd == 0 or usd >= 0.1:
        return f"${usd:,.2f}"
    return f"${usd:.4f}" if usd >= 0.001 else f"${usd:.6f}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 1:
        return "under 1 ms" if seconds < 0.001 else f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 60 else "{} min {} s".format(*divmod(round(seconds), 60))


def age(then: str, now: str) -> str | None:
    """`3 hours old`, from two RFC 3339 times. None where they make no sense."""
    try:
        seconds = (datetime.fromisoformat(now) - datetime.fromisoformat(then)).total_seconds()
    except (ValueError, TypeError):
        return None
    for unit, length in _UNITS:
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} old"
    # A base commit that had no stored run is run after the pull request's own run began.
    return "just run" if seconds > -3600 else None


class Measure(NamedTuple):
    """A suite's pass rate or score, in words."""

    name: str
    before: str | None  # None: nothing was compared
    after: str
    remarks: list[str]  # the change and its interval; with no baseline, the margin

    @property
    def values(self) -> str:
        return f"{self.before} → {self.after}" if self.before else self.after

    def __str__(self) -> str:
        return f"{self.values} ({', '.join(self.remarks)})" if self.remarks else self.values


def measures(suite: SuiteSummary) -> list[Measure]:
    """The pass rate and the score, or nothing where no sample was scored."""
    if suite.pass_rate is None or suite.score is None:
        return []
    return [
        _measure("pass rate", suite.pass_rate, suite.pass_rate_margin, suite.pass_rate_change, percent),
        _measure("score", suite.score, suite.score_margin, suite.score_change, score),
    ]


def _measure(
    name: str, value: float, margin: float | None, change: Change | None, write: Callable[[float], str]
) -> Measure:
    moved = change.after - change.before if change else 0
    # Hundredths, unless they would hide a change.
    digits = 3 if 1e-9 < abs(moved) < 0.01 else 2

    def level(share: float) -> str:
        rounded = round(share, digits)
        return write(share if rounded in (0, 1) else rounded)

    def signed(difference: float) -> str:
        size = round(abs(difference), digits if abs(difference) >= 0.01 else 3)
        sign = "" if not size else "−" if difference < 0 else "+"
        return sign + write(size).removesuffix("%")

    def with_unit(size: str) -> str:
        return size if write is score else f"{size} point{'' if size[1:] == '1' else 's'}"

    if change is None:
        spread = signed(margin or 0)
        return Measure(name, None, level(value), [with_unit(f"±{spread[1:]}")] if spread[0] == "+" else [])
    remarks = [
        with_unit(signed(moved)) if round(moved, 3) else "next to no change" if digits == 3 else "no change"
    ]
    interval = "±0" if change.low == change.high else f"{signed(change.low)} to {signed(change.high)}"
    remarks.append(f"95% interval {interval}")
    if level(value) != level(change.after):  # added rows, or added rounds
        remarks.append(f"{level(value)} for the whole suite")
    return Measure(name, level(change.before), level(change.after), remarks)


def _inside(share: float, step: float) -> float:
    return min(max(share, step), 1 - step) if 1e-9 < share < 1 - 1e-9 else share
