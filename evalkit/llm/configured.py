"""The models that a spec names."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec

from evalkit.assertions.graded.base import Graded
from evalkit.llm.providers import agent_model, with_model
from evalkit.spec.entries import kind_of
from evalkit.spec.sections import ModelSpec
from evalkit.spec.suite import DEFAULT_VARIANT, Suite


class Use(NamedTuple):
    role: Literal["agent", "variant", "judge", "embeddings"]  # variant: handed to the user's own agent
    spec: ModelSpec
    where: str

    @property
    def name(self) -> str:
        return self.spec.model or ""


def configured_models(suite: Suite) -> Iterator[Use]:
    spec = suite.spec
    for variant in suite.variants:
        if spec.agent.model:
            yield Use("agent", agent_model(spec.agent, variant), suite.where("agent", "model"))
        elif variant not in (None, DEFAULT_VARIANT):
            yield Use("variant", ModelSpec(model=variant), suite.where("models"))
    if spec.judge.model:
        yield Use("judge", spec.judge, suite.where("judge"))
    if spec.embeddings.model:
        yield Use("embeddings", spec.embeddings, suite.where("embeddings"))
    for index, written in enumerate(spec.assertions):
        kind, own = kind_of(written), written.get("model")
        if issubclass(kind, Graded) and own and "{{" not in str(own):
            usual = getattr(spec, kind.section)
            model = with_model(usual, own) if isinstance(own, str) else msgspec.convert(own, ModelSpec)
            if model.model:
                yield Use(kind.section, model, suite.where("assertions", index))
