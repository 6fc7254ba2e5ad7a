"""The assertions that compare an answer with a reference."""

from typing import Annotated, Any

from evalkit.assertions.base import Case, Finding
from evalkit.assertions.graded import prompts
from evalkit.assertions.graded.base import Graded
from evalkit.assertions.graded.evidence import question
from evalkit.assertions.kinds import quoted, require_some, require_true
from evalkit.llm.replies import Form, Verdict
from evalkit.llm.together import together
from evalkit.spec.rows import is_blank
from evalkit.spec.sections import Share, doc
from evalkit.spec.suite import Row, Suite
from evalkit.text import as_text

_CATEGORY_SCORES = {
    "equal": 1.0,
    "approximately_equal": 0.9,
    "superset": 0.8,
    "subset": 0.6,
    "disagreement": 0.0,
}
_CATEGORY = Form("category", tuple(_CATEGORY_SCORES))
_WINNER = Form("winner", ("A", "B", "tie"))


class Referenced(Graded, kw_only=True):
    row_fields = ("expected",)

    value: Annotated[Any, doc("The reference, or true for the row's `expected`.")] = True

    def __post_init__(self) -> None:
        require_true(self.key, self.value)
        require_some(self.key, not is_blank(self.value), "reference")

    def validate(self, row: Row, suite: Suite) -> None:
        super().validate(row, suite)
        if self.value is True and is_blank(row.expected):
            raise ValueError("it needs the row's `expected`. Fill it in, or add `when: expected`")

    def reference(self, row: Row) -> str:
        return as_text(row.expected if self.value is True else self.value)

    @property
    def shown_reference(self) -> str:
        return "the expected answer" if self.value is True else quoted(self.value, 120)


class Factual(Referenced, kw_only=True):
    """Passes when a model finds that the answer states the reference's facts."""

    key = "factual"
    instructions = prompts.FACTUAL

    def describe(self) -> str:
        return f"agrees with {self.shown_reference}"

    async def check(self, case: Case) -> Finding:
        sections = question(case.row, case.response)
        sections |= {"reference": self.reference(case.row), "answer": case.response.text}
        verdict = await self.ask(case, self.instructions, sections, _CATEGORY)
        category = str(verdict.value)
        return self.finding(_CATEGORY_SCORES[category], verdict.reasoning, category.replace("_", " "))


class PreferredTo(Referenced, kw_only=True):
    """Passes unless a model prefers the reference to the answer, asked in both orders."""

    key = "preferred_to"
    instructions = prompts.PREFERENCE
    model_calls = 2

    criteria: Annotated[str | None, doc("What makes one answer better, in your own words.")] = None
    threshold: Annotated[Share, doc("A win scores 1, a tie or a split 0.5, and a loss 0.")] = 0.5

    def describe(self) -> str:
        return f"is preferred to {self.shown_reference}"

    async def against(self, case: Case, rival: str, answer_first: bool) -> Verdict:
        """What the answer gets in one order: 1, 0.5 or 0."""
        shown = (case.response.text, rival) if answer_first else (rival, case.response.text)
        sections = {**question(case.row, case.response), "answer_A": shown[0], "answer_B": shown[1]}
        instructions = prompts.with_criteria(self.instructions, self.criteria)
        winner, reasoning = await self.ask(case, instructions, sections, _WINNER)
        return Verdict(0.5 if winner == "tie" else float((winner == "A") == answer_first), reasoning)

    async def check(self, case: Case) -> Finding:
        reference = self.reference(case.row)
        first, second = await together(self.against(case, reference, order) for order in (True, False))
        reasoning = f"With the answer as A: {first.reasoning}\nWith the answer as B: {second.reasoning}"
        if first.value != second.value:
            return self.finding(0.5, reasoning, "the judge's choice changed with the order")
        found = "a tie" if first.value else "the judge preferred the reference in both orders"
        return self.finding(float(first.value), reasoning, found)


class Similar(Referenced, kw_only=True):
    """Passes when the embeddings of the answer and the reference are close."""

    key = "similar"
    section = "embeddings"

    def describe(self) -> str:
        return f"is similar to {self.shown_reference}"

    async def check(self, case: Case) -> Finding:
        services, answer, reference = case.services, case.response.text, self.reference(case.row)
        if not answer.strip():  # providers refuse to embed it
            return self.finding(0.0, found="the answer is empty")
        model = self.grader(services.suite)
        score = await services.models.similarity(model, answer, reference, case.spend, services.prices)
        return self.finding(score, found=f"to {quoted(reference, 120)}")
