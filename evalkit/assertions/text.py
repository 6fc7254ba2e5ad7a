"""The Text family's comparisons and measures. Its searches are in `contains`."""

from typing import Annotated, Any, ClassVar

from evalkit.assertions.base import PASSED, Case, Finding
from evalkit.assertions.kinds import (
    Range,
    TextCheck,
    Yes,
    describe_range,
    is_unbounded,
    quoted,
    require_ordered,
    require_some,
    require_true,
    within,
)
from evalkit.assertions.values import Comparison, parse_json
from evalkit.assertions.wording import canonical, is_blank
from evalkit.masking import mask
from evalkit.spec.sections import doc
from evalkit.text import as_text


class Compared(TextCheck, kw_only=True):
    ignore_case: Annotated[bool, doc("Whether upper and lower case count as the same.")] = False
    trim: Annotated[bool, doc("Ignore whitespace around both texts.")] = True

    def form(self, text: str) -> str:
        return canonical(text.strip() if self.trim else text, self.ignore_case)


class Equals(Compared, kw_only=True):
    """Passes when the answer is this text or, for structured output, this value."""

    key = "equals"
    value: Annotated[Any, doc("The whole answer: text, or any JSON value.")]

    def describe(self) -> str:
        return f"equals {quoted(self.value, 120)}"

    def check(self, case: Case) -> Finding:
        response = case.response
        found = self.read(case) if self.source == "transcript" and response.messages else response.output
        if self._same(found, case.row.cells):
            return PASSED
        return Finding(False, f"Expected {quoted(self.value)}; found {quoted(found)}")

    def _same(self, found: Any, cells: bool) -> bool:
        expected = self.value
        if isinstance(found, str):
            if not isinstance(expected, dict | list):
                if self.form(found) == self.form(as_text(expected)):
                    return True
                if not (cells and as_text(expected).startswith(("{", "["))):
                    return False
            try:
                found = parse_json(found)
            except ValueError:
                return False
        comparison = Comparison(form=lambda text: canonical(text, self.ignore_case))
        if isinstance(expected, str):
            return comparison.spells(expected, found) or (found is None and not self.form(expected))
        return comparison.same(expected, found)


class Edge(Compared, kw_only=True):
    value: Annotated[str, doc("The text to look for.")]

    def __post_init__(self) -> None:
        require_some(self.key, self.form(self.value), "text")

    def describe(self) -> str:
        return f"{self.key.replace('_', ' ')} {quoted(self.value, 120)}"


class StartsWith(Edge, kw_only=True):
    """Passes when the answer begins with this text."""

    key = "starts_with"

    def check(self, case: Case) -> Finding:
        text = self.read(case)
        if self.form(text).startswith(self.form(self.value)):
            return PASSED
        return Finding(
            False, f"Expected the {self.source} to start with {quoted(self.value)}; found {quoted(text)}"
        )


class EndsWith(Edge, kw_only=True):
    """Passes when the answer ends with this text."""

    key = "ends_with"

    def check(self, case: Case) -> Finding:
        text = self.read(case)
        if self.form(text).endswith(self.form(self.value)):
            return PASSED
        # The end is what matters here. As in a preview, secrets are masked before the cut.
        text = mask(text)
        ending = text if len(text) <= 200 else "…" + text[-199:]
        return Finding(
            False, f"Expected the {self.source} to end with {quoted(self.value)}; found {quoted(ending)}"
        )


class NotEmpty(TextCheck, kw_only=True):
    """Passes when the answer is more than whitespace, null, [] or {}."""

    key = "not_empty"
    value: Yes = True

    def __post_init__(self) -> None:
        require_true(self.key, self.value)

    def describe(self) -> str:
        return "is not empty"

    def check(self, case: Case) -> Finding:
        text, output = self.read(case), case.response.output
        if is_blank(text):
            found = "only whitespace" if text else "nothing"
        elif len(text) == 2 and output in ([], {}):
            found = text
        else:
            return PASSED
        return Finding(False, f"Expected an answer in the {self.source}; found {found}")


class Measured(TextCheck, kw_only=True):
    unit: ClassVar[str]
    value: Annotated[Range, doc("[min, max], inclusive; either may be null.")]

    def __post_init__(self) -> None:
        require_ordered(self.key, self.value)

    def describe(self) -> str:
        return f"has {describe_range(self.value, self.unit)}"

    def cannot_fail(self) -> bool:
        return is_unbounded(self.value)

    def measure(self, text: str) -> int:
        raise NotImplementedError

    def check(self, case: Case) -> Finding:
        text = self.read(case)
        size = 0 if is_blank(text) else self.measure(text)
        if within(size, self.value):
            return PASSED
        return Finding(False, f"Expected {describe_range(self.value, self.unit)}; found {size:,}")


class LengthBetween(Measured, kw_only=True):
    """Passes when the number of characters is in a range. Whitespace alone has length 0."""

    key = "length_between"
    unit = "character"

    def measure(self, text: str) -> int:
        return len(canonical(text))


class WordCountBetween(Measured, kw_only=True):
    """Passes when the number of words is in a range. Whitespace separates words."""

    key = "word_count_between"
    unit = "word"

    def measure(self, text: str) -> int:
        return len(text.split())
