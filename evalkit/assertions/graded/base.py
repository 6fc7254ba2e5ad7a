"""What the model-graded assertions share."""

from typing import Annotated, Any, ClassVar, Literal

from evalkit.assertions.base import AwaitedCheck, Case, Finding
from evalkit.assertions.graded.prompts import delimited
from evalkit.llm.providers import identity, with_model
from evalkit.llm.replies import Form, Verdict
from evalkit.spec.sections import ModelSpec, Name, Share, doc
from evalkit.spec.suite import Row, Suite

DEFAULT_THRESHOLD = 0.7


class Graded(AwaitedCheck, kw_only=True):
    model_calls: ClassVar[int] = 1
    section: ClassVar[Literal["judge", "embeddings"]] = "judge"  # of the spec, which names the model
    instructions: ClassVar[str] = ""
    row_fields: ClassVar[tuple[str, ...]] = ()  # that it reads besides the question

    threshold: Annotated[Share, doc("The lowest score that passes, from 0 to 1.")] = DEFAULT_THRESHOLD
    model: Annotated[
        Name | ModelSpec | None, doc("Its own model instead of the spec's: a name, or all the settings.")
    ] = None

    def models(self, suite: Suite) -> list[ModelSpec]:
        return [self.grader(suite)]

    def grader(self, suite: Suite) -> ModelSpec:
        usual: ModelSpec = getattr(suite.spec, self.section)
        if isinstance(self.model, str):
            return with_model(usual, self.model)
        return self.model or usual

    def validate(self, row: Row, suite: Suite) -> None:
        if isinstance(self.model, ModelSpec) and not self.model.model:
            raise ValueError("its model needs a name, as in model: {model: openai/gpt-5.4}")
        if not self.grader(suite).model:
            raise ValueError(
                f"it needs a model. Add '{self.section}: {{model: provider/name}}' to the spec, "
                f"or set EVALKIT_{self.section.upper()}_MODEL"
            )

    def cannot_fail(self) -> bool:
        return self.threshold == 0

    def fingerprint(self, row: Row, suite: Suite) -> Any:
        fields = [row.fields.get(name) for name in self.row_fields]
        return [identity(self.grader(suite)), self.instructions, fields]

    async def ask(self, case: Case, instructions: str, sections: dict[str, str], form: Form) -> Verdict:
        services = case.services
        messages = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": delimited(sections)},
        ]
        model = self.grader(services.suite)
        return await services.models.verdict(model, messages, form, case.index, case.spend, services.prices)

    def finding(self, score: float, reasoning: str = "", found: str = "") -> Finding:
        if score >= self.threshold:
            return Finding(True, "", score, reasoning)
        measure = "similarity" if self.section == "embeddings" else "score"
        message = f"Expected a {measure} of at least {self.threshold:g}; found {score:g}"
        return Finding(False, f"{message} ({found})" if found else message, score, reasoning)
