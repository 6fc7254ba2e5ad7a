"""How a row becomes an HTTP agent's request body, and its reply a response."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from evalkit.agents.base import Request, provider_and_model
from evalkit.agents.replies import encode_request, read_value
from evalkit.agents.worker.shapes.forms import FIELDS
from evalkit.dotpath import lookup
from evalkit.errors import AgentFailed, EvalkitError, Problems, suggest
from evalkit.response import Response, Usage
from evalkit.spec.sections import HttpSpec
from evalkit.spec.suite import Row, Suite
from evalkit.spec.templates import Template, TemplateError, scope
from evalkit.text import preview

_PARTS = (*FIELDS, *(f"usage.{name}" for name in Usage.__struct_fields__))


class RequestBody:
    def __init__(self, suite: Suite, spec: HttpSpec) -> None:
        self._suite = suite
        self._where = suite.where("agent", "http", "body")
        try:
            self._template = None if spec.body is None else Template(spec.body)
        except TemplateError as error:
            raise EvalkitError(f"{self._where}: {error}") from None

    def check(self, rows: list[Row]) -> None:
        if self._template is None:
            return
        if self._template.constant:
            raise EvalkitError(
                f'{self._where}: the body is the same for every row. Put "{{{{ input }}}}" in it.'
            )
        if problems := [problem for row in rows for problem in self._problems(row)]:
            raise Problems(problems)

    def encode(self, request: Request) -> bytes:
        fields = request.fields()
        if self._template is None:
            return encode_request(fields)
        of_row = scope(request.row, request.variant)
        # A row's own `model` or `sample` column keeps its meaning, unless variants need the name.
        ours = ("input", "messages", *(("model", "provider") if request.variant else ()))
        return encode_request(self._template.render({**fields, **of_row, **{k: fields[k] for k in ours}}))

    def _problems(self, row: Row) -> Iterator[str]:
        variants = self._suite.variants
        bodies: dict[bytes, str | None] = {}
        try:
            for variant in variants:
                bodies.setdefault(self.encode(Request(row, row.input, variant, 0)), variant)
            if len(variants) == 1 and any(provider_and_model(variants[0])):
                variants = [*variants, "another/name"]
                bodies.setdefault(self.encode(Request(row, row.input, variants[1], 0)), variants[1])
        except TemplateError as error:
            yield f"{self._where}: row '{preview(row.id, 80)}': {error}"
            return
        if len(bodies) < len(variants):
            yield (
                f"{self._where}: the body does not tell the variants in `models` apart, so they would all "
                'test one model. Put "{{ variant }}" in it, or "{{ provider }}" and "{{ model }}".'
            )


class ReplyPaths:
    def __init__(self, suite: Suite, spec: HttpSpec) -> None:
        if unknown := [name for name in spec.paths if name not in _PARTS]:
            raise Problems(
                f"{suite.where('agent', 'http', 'paths', name)}: a response has no '{name}'."
                + (suggest(name, _PARTS) or f" It has {', '.join(_PARTS)}.")
                for name in unknown
            )
        self._paths = {**spec.paths, **({"output": spec.output} if spec.output else {})}

    def read(self, reply: Any) -> Response:
        if not self._paths:
            return read_value(reply, live=True)
        parts: dict[str, Any] = {}
        for name, path in self._paths.items():
            with suppress(KeyError):  # not reported, so unknown
                parts[name] = lookup(reply, path)
        for answer in ("output", "messages"):
            if answer in parts:
                break
            if answer in self._paths:
                with suppress(AgentFailed):
                    read_value(reply, live=True)  # raises if it is a provider's error
                path = self._paths[answer]
                raise AgentFailed(
                    f"The reply has no '{path}'. Check the path. The reply: {preview(reply, 300)}"
                )
        else:
            is_mapping_form = isinstance(reply, dict) and "output" in reply and "object" not in reply
            parts = {**reply, **parts} if is_mapping_form else {"output": reply, **parts}
        counts = {
            name.removeprefix("usage."): parts.pop(name) for name in _PARTS if "." in name and name in parts
        }
        if counts:
            usage = parts.get("usage")
            parts["usage"] = {**usage, **counts} if isinstance(usage, dict) else counts
        return read_value(parts, live=True)
