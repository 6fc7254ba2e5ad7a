"""The Text family's searches."""

from collections.abc import Iterator
from typing import Annotated

from evalkit.assertions.base import PASSED, Case, Finding
from evalkit.assertions.kinds import (
    Range,
    TextCheck,
    describe_range,
    is_unbounded,
    listed,
    one_or_more,
    quoted,
    require_ordered,
    require_some,
    within,
)
from evalkit.assertions.patterns import pattern
from evalkit.assertions.wording import has_word, searchable, whole_words
from evalkit.spec.sections import doc
from evalkit.text import counted

Occurrences = Annotated[
    Range | None, doc("[min, max] occurrences, inclusive; either may be null. Default: at least one.")
]


def _chomped(needle: str) -> str:
    """YAML ends a `|` or `>` block with a line break that nobody typed as part of the text."""
    return needle.removesuffix("\n") if needle.strip() else needle


class Search(TextCheck, kw_only=True):
    trims_cells = True

    ignore_case: Annotated[bool, doc("Whether upper and lower case count as the same.")] = True
    whole_word: Annotated[bool, doc('Match whole words only, which keeps "no" out of "know".')] = False

    def require(self, needles: list[str], *, may_be_spaces: bool = False) -> None:
        require_some(self.key, needles, "list")
        for needle in needles:
            needle = searchable(needle, False)
            require_some(self.key, needle if may_be_spaces else needle.strip(" "), "text")

    def present(self, needles: list[str], case: Case) -> Iterator[str]:
        fold = self.ignore_case
        text = searchable(self.read(case), fold)
        if self.whole_word:
            return (needle for needle in needles if has_word(text, searchable(_chomped(needle), fold)))
        return (needle for needle in needles if searchable(_chomped(needle), fold) in text)

    def sought(self, needles: list[str]) -> str:
        manner = " as a whole word" * self.whole_word + " (case-sensitive)" * (not self.ignore_case)
        return listed(needles) + manner

    def missed(self, expected: str, case: Case) -> Finding:
        return Finding(
            False, f"Expected the {self.source} to contain {expected}; found {quoted(self.read(case))}"
        )


class Contains(Search, kw_only=True):
    """Passes when the text occurs in the answer."""

    key = "contains"
    value: Annotated[str, doc("The text to look for.")]
    count: Occurrences = None

    def __post_init__(self) -> None:
        self.require([self.value])
        if self.count:
            require_ordered("count", self.count)

    def describe(self) -> str:
        return f"contains {self.sought([self.value])}{_times(self.count)}"

    def cannot_fail(self) -> bool:
        return self.count is not None and is_unbounded(self.count)

    def check(self, case: Case) -> Finding:
        text = searchable(self.read(case), self.ignore_case)
        needle = searchable(_chomped(self.value), self.ignore_case)
        if self.count is None:
            if has_word(text, needle) if self.whole_word else needle in text:
                return PASSED
            return self.missed(self.sought([self.value]), case)
        found = sum(1 for _ in whole_words(text, needle)) if self.whole_word else text.count(needle)
        return (
            PASSED if within(found, self.count) else _miscounted(self.sought([self.value]), self.count, found)
        )


class NotContains(Search, kw_only=True):
    """Passes when the text does not occur in the answer."""

    key = "not_contains"
    value: Annotated[str | list[str], doc("The text that must not occur, or a list of which none may.")]

    def __post_init__(self) -> None:
        self.require(one_or_more(self.value), may_be_spaces=True)

    def describe(self) -> str:
        return f"does not contain {self.sought(one_or_more(self.value))}"

    def check(self, case: Case) -> Finding:
        if not (present := list(self.present(one_or_more(self.value), case))):
            return PASSED
        found = quoted(self.read(case))
        return Finding(
            False, f"Expected the {self.source} not to contain {self.sought(present)}; found {found}"
        )


class ContainsAll(Search, kw_only=True):
    """Passes when every one of the texts occurs in the answer."""

    key = "contains_all"
    value: Annotated[list[str], doc("The texts to look for, in any order.")]

    def __post_init__(self) -> None:
        self.require(self.value)

    def describe(self) -> str:
        return f"contains all of {self.sought(self.value)}"

    def check(self, case: Case) -> Finding:
        present = list(self.present(self.value, case))
        if len(present) == len(self.value):
            return PASSED
        found = set(present)
        missing = self.sought([needle for needle in self.value if needle not in found])
        return self.missed(f"all {len(self.value):,} texts, but it lacks {missing}", case)


class ContainsAny(Search, kw_only=True):
    """Passes when at least one of the texts occurs in the answer."""

    key = "contains_any"
    value: Annotated[list[str], doc("The texts to look for.")]

    def __post_init__(self) -> None:
        self.require(self.value)

    def describe(self) -> str:
        return f"contains one of {self.sought(self.value)}"

    def check(self, case: Case) -> Finding:
        if any(self.present(self.value, case)):
            return PASSED
        return self.missed(f"one of {self.sought(self.value)}", case)


class Matches(TextCheck, kw_only=True):
    """Passes when a regular expression is found anywhere in the answer."""

    key = "matches"
    value: Annotated[str, doc("A regular expression in Python's syntax. Anchor it with ^ and $.")]
    ignore_case: Annotated[bool, doc("Whether upper and lower case count as the same.")] = False
    count: Occurrences = None

    def __post_init__(self) -> None:
        require_some(self.key, self.value, "pattern")
        pattern(self.value, self.ignore_case)
        if self.count:
            require_ordered("count", self.count)

    def describe(self) -> str:
        return f"matches {pattern(self.value, self.ignore_case)}{_times(self.count)}"

    def cannot_fail(self) -> bool:
        if self.count is not None:
            return is_unbounded(self.count)
        return pattern(self.value, self.ignore_case).matches_everything()

    def check(self, case: Case) -> Finding:
        text, sought = self.read(case), pattern(self.value, self.ignore_case)
        if self.count is None:
            if sought.occurs_in(text):
                return PASSED
            return Finding(False, f"Expected the {self.source} to match {sought}; found {quoted(text)}")
        low, high = self.count
        found = sought.count(text, enough=(low or 0) if high is None else None)
        return PASSED if within(found, self.count) else _miscounted(str(sought), self.count, found)


def _times(count: Range | None) -> str:
    return f" {describe_range(count, 'time')}" if count else ""


def _miscounted(sought: str, count: Range, found: int) -> Finding:
    return Finding(False, f"Expected {sought}{_times(count)}; found it {counted(found, 'time')}")
