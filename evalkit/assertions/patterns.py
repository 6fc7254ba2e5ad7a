"""Users' regular expressions, under a time limit."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import TypeVar

from evalkit.assertions.wording import canonical
from evalkit.errors import StopRun, Undecided
from evalkit.limits import REGEX_SECONDS
from evalkit.text import preview

# Each time-out holds up the whole run, so a pattern that does nothing else ends it.
MAX_TIMEOUTS_IN_A_ROW = 10
_LOOKS_AROUND = ("^", "$", "\\b", "\\B", "\\A", "\\Z", "\\z", "(?=", "(?!", "(?<=", "(?<!")

# The engine compiles {n} into n copies, which no time limit covers.
MAX_UNROLLED = 100_000
_TOKEN = re.compile(r"\\.|\[(?:\\.|[^\]\\])++\]|\{(\d{1,20})(?:,\d*)?\}|.", re.DOTALL)

T = TypeVar("T")


def _unrolled_size(source: str) -> int:
    sizes, last = [0], 0  # of each open group, and of what a repeat would apply to
    for token in _TOKEN.finditer(source if "{" in source else ""):
        if token[0] == "(":
            sizes.append(0)
        elif token[1]:
            sizes[-1] += last * max(int(token[1]) - 1, 0)
        else:
            last = sizes.pop() if token[0] == ")" and len(sizes) > 1 else 1
            sizes[-1] += last
    return sum(sizes)


class Pattern:
    """Raises ValueError for a bad pattern, and Undecided for a search that takes too long."""

    def __init__(self, source: str, ignore_case: bool) -> None:
        import regex

        self.source = source
        self._timeouts = 0
        if "\b" in source:
            raise ValueError(
                f"The pattern {preview(source, 120)!r} holds a backspace, which is what \\b means between "
                "double quotes. Write \\\\b there, or use single quotes in YAML."
            )
        if _unrolled_size(source) > MAX_UNROLLED:
            raise ValueError(
                f"{self} repeats its parts more than {MAX_UNROLLED:,} times. Use * or + instead."
            )
        try:
            self._compiled = regex.compile(
                canonical(source), regex.IGNORECASE | regex.FULLCASE if ignore_case else 0
            )
        except (regex.error, ValueError, OverflowError, RecursionError) as error:
            raise ValueError(f"{self} is not a valid regular expression: {error}.") from None

    def __str__(self) -> str:
        return f"/{preview(self.source, 120)}/"

    def occurs_in(self, text: str) -> bool:
        return self._timed(lambda: self._compiled.search(canonical(text), timeout=REGEX_SECONDS)) is not None

    def count(self, text: str, enough: int | None) -> int:
        found = self._compiled.finditer(canonical(text), timeout=REGEX_SECONDS)
        return self._timed(lambda: sum(1 for _ in islice(found, enough)))

    def matches_everything(self) -> bool:
        return not any(mark in self.source for mark in _LOOKS_AROUND) and self.occurs_in("")

    def _timed(self, search: Callable[[], T]) -> T:
        try:
            found = search()
        except (TimeoutError, MemoryError):
            problem = (
                f"The pattern {self} did not finish within the limit of {REGEX_SECONDS:g} s. "
                "Simplify it: nested repeats such as (a+)+ backtrack without end."
            )
            self._timeouts += 1
            if self._timeouts % MAX_TIMEOUTS_IN_A_ROW == 0:
                raise StopRun(f"{problem} That happened {MAX_TIMEOUTS_IN_A_ROW} times in a row.") from None
            raise Undecided(problem) from None
        self._timeouts = 0
        return found


@lru_cache(maxsize=32_768)  # each row may have its own, and rows are taken round by round
def pattern(source: str, ignore_case: bool = False) -> Pattern:
    return Pattern(source, ignore_case)
