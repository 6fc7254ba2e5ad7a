"""One suite and variant, ready to run."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from evalkit.agents.base import Agent
from evalkit.assertions.base import Assertion, AwaitedCheck, Services
from evalkit.masking import mask
from evalkit.runs.records import SuiteKey
from evalkit.spec.datasets import Dataset
from evalkit.spec.sections import ModelSpec
from evalkit.spec.suite import DEFAULT_VARIANT, Row, Suite


@dataclass
class Job:
    services: Services
    variant: str | None
    dataset: Dataset  # all of its rows
    rows: list[Row]  # those that the filters leave, in every shard
    assertions: dict[str, tuple[Assertion, ...]]  # by row id
    agent: Agent = field(default_factory=Agent)
    missing_secret: str = ""

    @property
    def suite(self) -> Suite:
        return self.services.suite

    @cached_property
    def key(self) -> SuiteKey:
        """As it is stored, so that the run's records and its plan agree."""
        return mask(self.suite.name), self.variant and mask(self.variant)

    @cached_property
    def row_by_id(self) -> dict[str, Row]:
        return {row.id: row for row in self.rows}

    @cached_property
    def awaited_checks(self) -> list[AwaitedCheck]:
        distinct = {id(a): a for row in self.assertions.values() for a in row if isinstance(a, AwaitedCheck)}
        return list(distinct.values())

    @cached_property
    def grading_models(self) -> list[ModelSpec]:
        """Judges, embeddings and the model that plays users."""
        models: list[ModelSpec] = []
        for model in self._grading_models():
            if model not in models:
                models.append(model)
        return models

    @property
    def agent_model(self) -> str | None:
        """Where the spec tells."""
        return self.suite.spec.agent.model if self.variant in (None, DEFAULT_VARIANT) else self.variant

    def _grading_models(self) -> Iterator[ModelSpec]:
        for check in self.awaited_checks:
            yield from check.models(self.suite)
        if any(row.user for row in self.rows):
            yield self.suite.spec.judge
