"""Which judge and which assertion are calibrated: a spec's, the options', or a mix."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from evalkit.assertions.graded import GRADED
from evalkit.assertions.graded.base import Graded
from evalkit.assertions.graded.references import PreferredTo
from evalkit.errors import EvalkitError, suggest
from evalkit.llm.providers import with_model
from evalkit.spec.entries import Entry, entry_names, kind_of
from evalkit.spec.load import load_suites
from evalkit.spec.scalars import sentence
from evalkit.spec.sections import AgentSpec, ModelSpec, Spec
from evalkit.spec.suite import Suite

_BUILT_IN = [kind.key for kind in GRADED if kind.key != "judge"]


@dataclass(frozen=True, kw_only=True)
class Choice:
    spec: str | None
    assertion: str | None
    criteria: str | None
    threshold: float | None
    model: str | None
    api_base: str | None
    api_key_env: str | None
    concurrency: int | None

    def resolve(self, root: Path, pairs: bool) -> tuple[Suite, Entry]:
        suite = self._suite(root, pairs)
        name, written = self._assertion(suite, pairs)
        written = {key: value for key, value in written.items() if key != "when"}
        if self.threshold is not None:
            written["threshold"] = self.threshold
        if self.model:
            written.pop("model", None)
        try:
            entry = Entry(written, name)
        except ValueError as error:
            raise EvalkitError(f"{name}: {sentence(error)}") from None
        assert issubclass(entry.kind, Graded)
        section = entry.kind.section
        spec = structs.replace(suite.spec, **{section: self._model(getattr(suite.spec, section), section)})
        if not getattr(spec, section).model and "model" not in written:
            raise EvalkitError(f"No model is named. Give --model or --spec, or set {_variable(section)}.")
        return replace(suite, spec=spec), entry

    def _suite(self, root: Path, pairs: bool) -> Suite:
        """The project's own spec is read only where the options leave something open."""
        has_model = self.model or os.environ.get(
            _variable("embeddings" if self.assertion == "similar" else "judge")
        )
        has_assertion = pairs or self.criteria or self.assertion in _BUILT_IN
        if not self.spec and ((has_model and has_assertion) or not (root / "evals").is_dir()):
            spec = Spec(agent=AgentSpec(recorded="output"), dataset=[])
            return Suite("calibration", root / "calibration", "calibrate", spec, "", {})
        suites = load_suites([self.spec] if self.spec else [], root)
        if len(suites) > 1:
            paths = ", ".join(suite.shown_path for suite in suites)
            raise EvalkitError(f"There are several specs: {paths}. Choose one with --spec.")
        return suites[0]

    def _assertion(self, suite: Suite, pairs: bool) -> tuple[str, dict[str, Any]]:
        entries = suite.spec.assertions
        fitting = {
            name: written
            for name, written in zip(entry_names(entries), entries, strict=True)
            if issubclass(kind := kind_of(written), Graded) and (kind is PreferredTo or not pairs)
        }
        if self.criteria:
            if self.assertion not in (None, "preferred_to" if pairs else "judge"):
                raise EvalkitError("Give --criteria or --assertion, not both.")
            if pairs:
                return "preferred_to", {"preferred_to": True, "criteria": self.criteria}
            return "judge", {"judge": self.criteria}
        built_in = {key: {key: True} for key in (["preferred_to"] if pairs else _BUILT_IN)}
        if self.assertion:
            if self.assertion not in (known := built_in | fitting):
                raise EvalkitError(
                    f"--assertion: {self.assertion!r} is not among those that fit these rows: "
                    f"{', '.join(known)}.{suggest(self.assertion, known)}"
                )
            return self.assertion, known[self.assertion]
        if len(candidates := fitting or built_in) > 1:
            raise EvalkitError(
                f"Say what the judge checks: --criteria TEXT, or --assertion with one of "
                f"{', '.join(candidates)}."
            )
        return next(iter(candidates.items()))

    def _model(self, usual: ModelSpec, section: str) -> ModelSpec:
        if name := self.model or usual.model or os.environ.get(_variable(section), "").strip():
            usual = with_model(usual, name)
        given = {"api_base": self.api_base, "api_key_env": self.api_key_env, "concurrency": self.concurrency}
        return structs.replace(usual, **{option: value for option, value in given.items() if value})


def _variable(section: str) -> str:
    return f"EVALKIT_{section.upper()}_MODEL"
