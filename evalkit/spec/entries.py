"""One entry of an `assertions` list, from which each row's assertion is built."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from evalkit.assertions.base import Assertion
from evalkit.assertions.registry import ASSERTIONS
from evalkit.errors import suggest
from evalkit.spec.coercion import Coercer, coerced, field_coercers
from evalkit.spec.columns import find_column
from evalkit.spec.conditions import parse_condition
from evalkit.spec.scalars import as_typed, described
from evalkit.spec.templates import Template

_COMMON_OPTIONS = {"when", *Assertion.__struct_fields__}


def kind_of(written: dict[str, Any]) -> type[Assertion]:
    """Raises ValueError unless exactly one key names an assertion."""
    keys = [key for key in written if key in ASSERTIONS]
    if len(keys) == 1:
        return ASSERTIONS[keys[0]]
    if keys:
        raise ValueError(f"{' and '.join(keys)} are in one entry. Start each assertion with its own '- '")
    unknown = [key for key in written if key not in _COMMON_OPTIONS]
    if not unknown:
        raise ValueError("this entry names no assertion. Options go in their assertion's entry, with no '- '")
    if isinstance(kind := written.get("type"), str):
        raise ValueError(
            f"an assertion is named by a key, as in 'contains: text'.{suggest(kind, ASSERTIONS)}"
        )
    key = next((key for key in unknown if suggest(key, ASSERTIONS)), unknown[0])
    hint = suggest(key, ASSERTIONS) or f" There are: {', '.join(ASSERTIONS)}"
    raise ValueError(f"unknown assertion {described(key)}.{hint}")


def with_declared_types(written: dict[str, Any]) -> dict[str, Any]:
    """The entry under the same keys."""
    kind = kind_of(written)
    typed = coerced(written, kind)
    typed[kind.key] = field_coercers(kind, False)["value"](written[kind.key])
    if "when" in written:
        typed["when"] = as_typed(written["when"])
    return typed


def entry_names(entries: Iterable[dict[str, Any]], taken: Iterable[str] = ()) -> list[str]:
    """A second `contains` is `contains #2`. Names that were given are served first."""
    wanted = [(str(entry.get("name") or kind_of(entry).key), not entry.get("name")) for entry in entries]
    names, used, counts = [""] * len(wanted), set(taken), Counter[str]()
    for index, (base, _) in sorted(enumerate(wanted), key=lambda item: item[1][1]):
        name = base
        while name in used:
            counts[base] += 1
            name = f"{base} #{counts[base] + 1}"
        used.add(name)
        names[index] = name
    return names


def _trimmed(cell: Any) -> Any:
    if isinstance(cell, dict):
        return {name: _trimmed(value) for name, value in cell.items()}
    return cell.strip() if isinstance(cell, str) else cell


class Entry:
    """Raises ValueError. An entry `from_row` is data, so nothing in it is a placeholder."""

    def __init__(self, written: dict[str, Any], name: str, *, from_row: bool = False) -> None:
        self.kind = kind = kind_of(written)
        self.name = name
        self.fields: set[str] = set()  # of the row, that its placeholders name
        options = dict(written)
        if "value" in options:
            raise ValueError(f"unknown key 'value'. Write the argument after '{kind.key}:'")
        options["value"] = options.pop(kind.key)
        when = options.pop("when", None)
        if "when" in written and not isinstance(when, str):
            raise ValueError(f"when must be a field or an expression, but it is {described(when)}")
        self.when = None if when is None else parse_condition(when)
        if not from_row and "{{" in name:
            raise ValueError("name cannot hold a placeholder, since it must be the same for every row")
        options["name"] = name
        self._placeholders: list[tuple[str, Template, Coercer]] = []
        if from_row:
            options = coerced(options, kind, from_row=True)
        else:
            self._find_placeholders(options)
        self._options = options
        self._built: dict[tuple[str, ...], Assertion] = {}
        self.constant = None if self._placeholders else self._convert(options)

    def _find_placeholders(self, options: dict[str, Any]) -> None:
        coercers = field_coercers(self.kind, True)
        for option, value in options.items():
            if (
                option not in self.kind.verbatim
                and not (template := Template(value, self.kind.verbatim)).constant
            ):
                self._placeholders.append((option, template, coercers[option]))
                self.fields |= template.fields

    def build(self, variables: Mapping[str, Any], cells: bool = False) -> Assertion:
        if cells and self.kind.trims_cells:
            used = filter(None, [find_column(name, tuple(variables)) for name in self.fields])
            variables = {**variables, **{column: _trimmed(variables[column]) for column in used}}
        values = tuple([template.render(variables) for _, template, _ in self._placeholders])
        # Only text is a safe key: 1, 1.0 and true are equal.
        shareable = {*map(type, values)} == {str}
        if shareable and (built := self._built.get(values)) is not None:
            return built
        options = self._options.copy()
        for (option, _, coerce), value in zip(self._placeholders, values, strict=True):
            options[option] = coerce(value)
        built = self._convert(options)
        if shareable:
            self._built[values] = built
        return built

    def _convert(self, options: dict[str, Any]) -> Assertion:
        try:
            return msgspec.convert(options, self.kind)
        except msgspec.ValidationError as error:
            from evalkit.spec.validation import entry_problem

            written = {
                self.kind.key if option == "value" else option: value for option, value in options.items()
            }
            cause = error.__cause__ or entry_problem(written) or error
            raise ValueError(str(cause)) from None
