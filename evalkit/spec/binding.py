"""Each row's assertions, built and checked before any call is paid for."""

from typing import Any

import msgspec

from evalkit.assertions.base import Assertion
from evalkit.errors import Problems
from evalkit.spec.conditions import Condition, misspelt_fields, unknown_fields
from evalkit.spec.datasets import Dataset
from evalkit.spec.entries import Entry, entry_names, with_declared_types
from evalkit.spec.scalars import described, sentence
from evalkit.spec.suite import Row, Suite
from evalkit.spec.templates import scope

# Wording a problem costs more than binding a row, and one mistake can be in every row.
_MAX_PROBLEMS = 200
_OWN_ENTRIES_KEPT = 1000
_encode = msgspec.json.Encoder(enc_hook=lambda typed: {"typed": str(typed)}).encode


def bind(suite: Suite, dataset: Dataset, variant: str | None) -> list[tuple[Assertion, ...]]:
    """For each row, the assertions that apply to it. Equal ones may be one shared object."""
    binder = _Binder(suite, dataset, variant)
    bound = []
    for row in dataset.rows:
        bound.append(binder.assertions(row))
        if len(binder.problems) >= _MAX_PROBLEMS:
            break
    if problems := binder.dropped_checks() or binder.problems:
        raise Problems(problems)
    return bound


class _Binder:
    def __init__(self, suite: Suite, dataset: Dataset, variant: str | None) -> None:
        self._suite, self._dataset, self._variant = suite, dataset, variant
        self._names = entry_names(suite.spec.assertions)
        self._entries = [
            self._with_condition(Entry(written, name))
            for written, name in zip(suite.spec.assertions, self._names, strict=True)
        ]
        self._own_entries: dict[bytes, list[tuple[Entry, Condition | None]]] = {}
        self.problems: list[str] = []

    def _with_condition(self, entry: Entry) -> tuple[Entry, Condition | None]:
        return entry, Condition(entry.when, entry.fields, self._dataset.rows) if entry.when else None

    def assertions(self, row: Row) -> tuple[Assertion, ...]:
        before = len(self.problems)
        assertions = self._of_line(row)
        if len(self.problems) > before:
            return assertions
        if not assertions:
            self._report(
                row, "no assertion applies to it. Add one to the spec or the row, or fill in its fields"
            )
        elif row.later_lines and any(self._of_line(line) != assertions for line in row.later_lines):
            self._report(row, "the lines with this id ask for different checks. Give them different ids")
        return assertions

    def _of_line(self, row: Row) -> tuple[Assertion, ...]:
        variables = plain = scope(row, self._variant)
        if row.typed:
            variables = {**plain, **row.typed, "row": row.fields | row.typed}
        entries = self._entries
        if "assertions" in row.fields:
            entries = entries + self._own(variables["assertions"], row)
        assertions = []
        for index, (entry, condition) in enumerate(entries):
            try:
                if condition is None or condition.holds(plain, variables, row):
                    assertion = entry.constant or entry.build(variables, row.cells)
                    assertion.validate(row, self._suite)
                    assertions.append(assertion)
            except ValueError as error:
                source = self._suite.where("assertions", index) if index < len(self._entries) else "its own"
                self._report(row, f"{entry.name} ({source}): {error}")
        return tuple(assertions)

    def _own(self, written: Any, row: Row) -> list[tuple[Entry, Condition | None]]:
        if not (isinstance(written, list) and row.typed):
            written = row.fields["assertions"]
        key = _encode(written)
        if key not in self._own_entries:
            if len(self._own_entries) == _OWN_ENTRIES_KEPT:
                self._own_entries.clear()
            try:
                typed = list(map(with_declared_types, written))
                self._own_entries[key] = [
                    self._with_condition(Entry(entry, name, from_row=True))
                    for entry, name in zip(typed, entry_names(typed, self._names), strict=True)
                ]
            except ValueError as error:
                self._report(row, f"assertions: {error}")
                return []
        return self._own_entries[key]

    def _report(self, row: Row, problem: str) -> None:
        self.problems.append(f"{self._dataset.where(row)}: row {described(row.id)}: {sentence(problem)}")

    def dropped_checks(self) -> list[str]:
        """These come first: they explain why rows have no assertion."""
        problems = []
        conditional: set[str] = set()
        in_use: set[str] = set()
        for index, (entry, condition) in enumerate(self._entries):
            in_use |= entry.fields
            if entry.when and condition:
                conditional |= entry.when.fields
                if not condition.ever_held:
                    where = self._suite.where("assertions", index, "when")
                    problems += [
                        f"{where}: {problem}" for problem in unknown_fields(entry.when, self._dataset)
                    ]
        return problems or list(misspelt_fields(conditional, in_use | conditional, self._dataset))
