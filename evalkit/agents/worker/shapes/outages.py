"""A provider's failure inside a reply or a stream whose HTTP status was 200."""

from __future__ import annotations

from typing import Any

from .values import field, first, word

_STATUS_BY_NAME = {
    "invalid_api_key": 401,
    "authentication_error": 401,
    "insufficient_quota": 429,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "server_error": 500,
    "api_error": 500,
    "overloaded_error": 529,
}
_ENVELOPE = {"error", "type", "id", "request_id", "user_id"}


class ReportedError(ValueError):
    def __init__(self, cause: str, error: Any, status: int | None = None) -> None:
        super().__init__(f"{cause} {word(error, 'message')}".strip())
        self.status_code = error_status(error) or status


def error_status(error: Any) -> int | None:
    """The HTTP status that a provider's error object stands for."""
    error = field(error, "error") or error
    code = field(error, "code")
    if isinstance(code, int) and 400 <= code < 600:
        return code
    return _STATUS_BY_NAME.get(word(error, "code")) or _STATUS_BY_NAME.get(word(error, "type"))


def check_choice(choice: Any) -> None:
    """The text so far is not the model's whole answer."""
    if word(choice, "finish_reason") == "error":
        raise ReportedError("The provider broke off its reply.", field(choice, "error"), 502)


def check_reply(reply: Any) -> None:
    """Graded as structured output, an error would pass whatever only forbids something."""
    error = field(reply, "error")
    if not word(error, "message"):
        return
    if isinstance(reply, dict) and "choices" not in reply:
        # {"error": {"code": 404, …}} may well be the agent's own answer.
        status = error_status(error) or 0
        failed = reply.keys() <= _ENVELOPE and (status == 429 or status >= 500)
    else:
        is_reply = isinstance(reply, dict) or type(reply).__module__.startswith(("openai.", "anthropic."))
        failed = is_reply and not first(reply, "choices", "output", "content")
    if failed:
        raise ReportedError("The provider answered with an error.", error)
