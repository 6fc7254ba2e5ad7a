"""An agent that is only a model and a prompt."""

import re
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from evalkit.agents.base import Agent, Request
from evalkit.agents.replies import read_value
from evalkit.assertions.base import Services
from evalkit.errors import AgentFailed, AgentRefused, EvalkitError, Problems, ProviderUnavailable
from evalkit.limits import MAX_REPLY_BYTES, MAX_SPEC_BYTES
from evalkit.llm.attachments import content_part
from evalkit.llm.endpoint import cost_of, explain
from evalkit.llm.providers import Target, agent_model
from evalkit.response import Response
from evalkit.spec.files import read_text
from evalkit.spec.scalars import described, sentence
from evalkit.spec.suite import Row, Suite
from evalkit.spec.templates import Template, TemplateError, scope
from evalkit.text import as_text

_LOOKS_LIKE_A_PATH = re.compile(r"[^\s{}]+\.(txt|md|j2|jinja2?|prompt|tmpl)")


class ModelAgent(Agent):
    def __init__(self, services: Services) -> None:
        self._services = services
        self._suite = suite = services.suite
        self._targets = {
            variant: Target(agent_model(suite.spec.agent, variant)) for variant in suite.variants
        }
        self._system: Template | None = None
        self._prompt: Template | None = None

    async def start(self, rows: list[Row]) -> None:
        self._system, self._prompt = _template(self._suite, "system"), _template(self._suite, "prompt")
        problems = []
        for row in rows:
            try:
                for variant in self._targets:
                    # A simulated user has yet to say anything.
                    self._messages(Request(row, "" if row.input is None else row.input, variant, 0))
            except ValueError as error:
                problems.append(f"{self._suite.where('agent')}: row {described(row.id)}: {sentence(error)}")
        if problems:
            raise Problems(problems)

    async def call(self, request: Request) -> Response:
        target = self._targets[request.variant]
        try:
            arguments = {**target.arguments(), "messages": self._messages(request)}
        except ValueError as error:
            raise AgentFailed(sentence(error)) from None
        seconds = arguments.pop("timeout", self._suite.spec.agent.timeout)
        answer = await self._services.models.gateway.send("acompletion", arguments, seconds, MAX_REPLY_BYTES)
        if answer.trouble in ("rate_limited", "unavailable", "unreadable"):
            raise ProviderUnavailable(explain(target, answer), answer.retry_after)
        if answer.trouble:
            refused = answer.trouble in ("unauthorized", "unpaid")
            raise (AgentRefused if refused else AgentFailed)(explain(target, answer))
        return replace(
            read_value([{**answer.message, "role": "assistant", "content": answer.text}]),
            usage=answer.usage,
            cost_usd=cost_of(target, answer, self._services.prices),
            model=(answer.model or target.model).removeprefix(f"{target.provider}/"),
            provider=None if "fallbacks" in arguments else target.provider or None,
            failovers=None if "fallbacks" in arguments else [],
            finish_reason=answer.finish_reason,
            seconds=answer.seconds,
        )

    def _messages(self, request: Request) -> list[Any]:
        """The prompt and the attachments go into the user's last message. Raises ValueError."""
        variables = {**scope(request.row, request.variant), "input": request.input}
        messages = [_with_sendable_content(message) for message in request.messages]
        if asked := next((message for message in reversed(messages) if message["role"] == "user"), None):
            if self._prompt:
                asked["content"] = as_text(self._prompt.render(variables))
            if paths := request.row.fields.get("attachments"):
                said = asked["content"]
                parts = said if isinstance(said, list) else [{"type": "text", "text": said}] if said else []
                asked["content"] = [*parts, *(content_part(Path(path)) for path in paths)]
        if self._system:
            messages.insert(0, {"role": "system", "content": as_text(self._system.render(variables))})
        return messages


def _with_sendable_content(message: dict[str, Any]) -> dict[str, Any]:
    content = message.get("content")
    is_parts = isinstance(content, list) and all(
        isinstance(part, dict) and "type" in part for part in content
    )
    return {**message, "content": content if content is None or (is_parts and content) else as_text(content)}


def _template(suite: Suite, key: str) -> Template | None:
    text: str | None = getattr(suite.spec.agent, key)
    if not text:
        return None
    where = suite.where("agent", key)
    if _LOOKS_LIKE_A_PATH.fullmatch(text) or _is_file(suite.folder / text):
        text = read_text(suite.folder / text, f"{where}: {text}", MAX_SPEC_BYTES).strip()
    try:
        return Template(text) if text else None
    except TemplateError as error:
        raise EvalkitError(f"{where}: {sentence(error)}") from None


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a prompt is longer than a name can be
        return False
