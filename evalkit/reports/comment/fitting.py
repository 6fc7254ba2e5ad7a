"""Fits a comment into a number of bytes, and counts what it leaves out."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from evalkit.reports.escaping import without_commands
from evalkit.text import counted

T = TypeVar("T")
_MORE_BYTES = 60  # room for a section's own count of what it left out


@dataclass
class Section(Generic[T]):
    """Items are written only once there is room for them, so rows that are not shown are never read."""

    noun: str  # what an item is, for counting those left out
    items: Sequence[T]
    write: Callable[[T], str]
    opening: str = ""
    fold: str = ""  # our own words only: nothing protects text inside <summary>
    most: int = 25
    shown: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.opening = without_commands(self.opening)
        if self.fold:
            self.opening = f"<details><summary>{self.fold}</summary>\n\n{self.opening}"

    @property
    def closing(self) -> str:
        return "</details>\n\n" if self.fold else ""

    @property
    def left_out(self) -> int:
        return len(self.items) - len(self.shown)

    def take(self, room: int) -> int:
        """Shows one more item if it fits, and returns the bytes that this took."""
        if not self.left_out or len(self.shown) >= self.most:
            return 0
        text = without_commands(self.write(self.items[len(self.shown)]))
        needed = size(text) + (0 if self.shown else size(self.opening + self.closing) + _MORE_BYTES)
        if needed > room:
            return 0
        self.shown.append(text)
        return needed

    def __str__(self) -> str:
        if not self.shown:
            return ""
        more = f"… and {counted(self.left_out, f'more {self.noun}')}.\n\n" if self.left_out else ""
        return f"{self.opening}{''.join(self.shown).rstrip()}\n\n{more}{self.closing}"


def size(text: str) -> int:
    return len(text.encode())


def fit(title: str, tiers: list[list[Section[Any]]], order: list[Section[Any]], limit: int) -> str:
    """Earlier tiers get room first. Within a tier the sections take turns, so that none starves another."""
    title += "\n\n"
    everything = sum(len(section.items) for section in order)
    room = limit - size(title) - size(_left_out(order))
    if room < 0:
        return _cut(title + f"{everything:,} left out.\n" * bool(everything), limit)
    for tier in tiers:
        growing = list(tier)
        while growing:
            section = growing.pop(0)
            if taken := section.take(room):
                room -= taken
                growing.append(section)
    return (title + "".join(map(str, order)) + _left_out(order)).rstrip() + "\n"


def _left_out(sections: list[Section[Any]]) -> str:
    counts: Counter[str] = Counter()
    for section in sections:
        counts[section.noun] += section.left_out
    parts = [counted(count, noun) for noun, count in counts.items() if count]
    return f"Left out to fit: {', '.join(parts)}. `report.html` has everything.\n" if parts else ""


def _cut(text: str, limit: int) -> str:
    return text.encode()[: max(limit, 0)].decode(errors="ignore")
