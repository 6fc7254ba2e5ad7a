"""What the action tells the runner: log lines, annotations, outputs and the step summary."""

import os
import secrets
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from evalkit.reports.escaping import log_text, printable
from evalkit.text import preview

SUMMARY_LIMIT = 1_000_000  # the runner discards a summary of more than 1 MiB
ANNOTATIONS_PER_LEVEL = 10
_MESSAGE_LIMIT = 4000

Level = Literal["error", "warning", "notice"]


def say(text: str) -> None:
    print(log_text(text), flush=True)


def annotate(
    level: Level, message: str, *, title: str = "evalkit", file: str | None = None, line: int | None = None
) -> None:
    properties = ",".join(
        f"{key}={_escape(preview(str(value), 250)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in (("file", file), ("line", line), ("title", title))
        if value
    )
    print(f"::{level} {properties}::{_escape(preview(message, _MESSAGE_LIMIT))}", flush=True)


def warn(message: str) -> None:
    annotate("warning", message)


def set_outputs(outputs: Mapping[str, object]) -> None:
    end = secrets.token_hex(16)
    lines = (f"{name}<<{end}\n{printable(str(value))}\n{end}\n" for name, value in outputs.items())
    _append("GITHUB_OUTPUT", "".join(lines))


def add_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown + "\n")


def _escape(text: str) -> str:
    return log_text(text).replace("%", "%25").replace("\n", "%0A")


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        try:
            with Path(path).open("a", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            warn(f"{variable} could not be written: {error.strerror}.")
