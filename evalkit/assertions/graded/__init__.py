"""The assertions that a model decides."""

from evalkit.assertions.base import Assertion
from evalkit.assertions.graded.references import Factual, PreferredTo, Similar
from evalkit.assertions.graded.scores import Faithful, Judge, Relevant, Safe

GRADED: tuple[type[Assertion], ...] = (Judge, Relevant, Safe, Faithful, Factual, PreferredTo, Similar)
