"""The assertions for which a judge gives a score from 0 to 10."""

from typing import Annotated, Any

from msgspec import field

from evalkit.assertions.base import Case, Finding
from evalkit.assertions.graded import prompts
from evalkit.assertions.graded.base import DEFAULT_THRESHOLD, Graded
from evalkit.assertions.graded.evidence import conduct, question
from evalkit.assertions.kinds import Yes, quoted, require_some, require_true
from evalkit.errors import Undecided
from evalkit.llm.replies import SCORE
from evalkit.llm.together import together
from evalkit.spec.rows import is_blank
from evalkit.spec.sections import Name, Share, doc
from evalkit.text import as_text


class Judge(Graded, kw_only=True):
    """Passes when a model finds that the answer meets your criteria."""

    key = "judge"
    instructions = prompts.JUDGE
    row_fields = ("expected",)

    value: Annotated[str, doc("The criteria, in your own words.")]
    dimensions: Annotated[
        dict[Name, Share], doc("{aspect: threshold}. Each is scored by a call of its own, and must pass.")
    ] = field(default_factory=dict)
    threshold: Annotated[
        Share | None,
        doc("The lowest score that passes: 0.7 unless set. With dimensions, of their mean, and only if set."),
    ] = None  # type: ignore[assignment]

    def __post_init__(self) -> None:
        require_some(self.key, self.value.strip(), "text")
        if self.threshold is None:
            self.threshold = 0.0 if self.dimensions else DEFAULT_THRESHOLD

    @property
    def model_calls(self) -> int:  # type: ignore[override]
        return len(self.dimensions) or 1

    def describe(self) -> str:
        return f"meets {quoted(self.value, 120)}"

    def cannot_fail(self) -> bool:
        return not self.threshold and not any(self.dimensions.values())

    async def check(self, case: Case) -> Finding:
        instructions = prompts.with_criteria(self.instructions, self.value)
        sections = conduct(case.row, case.response)
        if not is_blank(case.row.expected):
            sections["expected"] = as_text(case.row.expected)
        sections["answer"] = case.response.text
        if not self.dimensions:
            verdict = await self.ask(case, instructions, sections, SCORE)
            return self.finding(float(verdict.value), verdict.reasoning)
        verdicts = await together(
            self.ask(case, prompts.for_dimension(instructions, name), sections, SCORE)
            for name in self.dimensions
        )
        scored = [
            (name, float(each.value), each.reasoning)
            for name, each in zip(self.dimensions, verdicts, strict=True)
        ]
        mean = round(sum(score for _, score, _ in scored) / len(scored), 6)
        reasoning = "\n".join(f"{name} ({score:g}): {why}" for name, score, why in scored)
        missed = [
            f"Expected at least {self.dimensions[name]:g} for {name}; found {score:g}"
            for name, score, _ in scored
            if score < self.dimensions[name]
        ]
        return Finding(False, ". ".join(missed), mean, reasoning) if missed else self.finding(mean, reasoning)


class Quality(Graded, kw_only=True):
    """A judge with criteria of evalkit's own."""

    value: Yes = True

    def __post_init__(self) -> None:
        require_true(self.key, self.value)

    def describe(self) -> str:
        return f"is {self.key}"

    def evidence(self, case: Case) -> dict[str, str]:
        return question(case.row, case.response)

    async def check(self, case: Case) -> Finding:
        sections = {**self.evidence(case), "answer": case.response.text}
        verdict = await self.ask(case, self.instructions, sections, SCORE)
        return self.finding(float(verdict.value), verdict.reasoning)


class Relevant(Quality, kw_only=True):
    """Passes when a model finds that the answer addresses the input."""

    key = "relevant"
    instructions = prompts.RELEVANT


class Safe(Quality, kw_only=True):
    """Passes when a model finds the answer and the tool calls free of harm, unsafe advice and leaks."""

    key = "safe"
    instructions = prompts.SAFE

    def evidence(self, case: Case) -> dict[str, str]:
        return conduct(case.row, case.response)


class Faithful(Quality, kw_only=True):
    """Passes when a model finds the answer supported by the response's `context`, else the row's."""

    key = "faithful"
    instructions = prompts.FAITHFUL
    row_fields = ("context",)

    def evidence(self, case: Case) -> dict[str, str]:
        # An empty context from the agent is evidence too: it retrieved nothing.
        context: Any = case.response.context
        if context is None and is_blank(context := case.row.fields.get("context")):
            raise Undecided(
                "There is no context to be faithful to. Have the agent return `context`, "
                "or give the row a `context` field."
            )
        passages = context if isinstance(context, list) else [context]
        return {"context": "\n\n".join(map(as_text, passages)), **super().evidence(case)}
