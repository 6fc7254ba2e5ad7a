"""Responses that the dataset already holds."""

from typing import Any

from evalkit.agents.base import Agent, Request
from evalkit.agents.replies import read_value
from evalkit.errors import AgentFailed, EvalkitError, Problems, suggest
from evalkit.response import Response
from evalkit.spec.rows import is_blank
from evalkit.spec.suite import DEFAULT_VARIANT, Row, Suite
from evalkit.text import Numeral, preview


class RecordedAgent(Agent):
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._field = suite.spec.agent.recorded or ""
        self._read: dict[tuple[str, int], Response] = {}  # while checking them, by row and sample

    async def start(self, rows: list[Row]) -> None:
        if set(self._suite.spec.models) - {DEFAULT_VARIANT}:
            raise EvalkitError(
                f"{self._suite.where('models')}: recorded responses cannot be run with another model. "
                "Remove `models`, and give each model's recordings a spec of their own."
            )
        where = self._suite.where("agent", "recorded")
        problems = [f"{where}: {problem}" for row in rows if (problem := self._problem(row))]
        if problems:
            raise Problems(problems)

    async def call(self, request: Request) -> Response:
        row, sample = request.row, request.sample
        return self._read.pop((row.id, sample), None) or _replay(row.recordings[sample])

    def _problem(self, row: Row) -> str | None:
        for number, recording in enumerate(row.recordings or (None,), 1):
            if _is_missing(recording, row):
                hint = "" if self._field in row.fields else suggest(self._field, row.fields)
                cause = f"has nothing in '{self._field}'. Record a response, or remove the line.{hint}"
                return f"{_named(row, number)} {cause}"
            if not isinstance(recording, str):
                try:
                    self._read[row.id, number - 1] = _replay(recording)
                except AgentFailed as error:
                    return f"{_named(row, number)} cannot be read. {preview(str(error), 400)}"
        return None


def _replay(recording: Any) -> Response:
    if isinstance(recording, str | Numeral):
        return Response(output=str(recording))
    return read_value(recording)


def _is_missing(recording: Any, row: Row) -> bool:
    """Empty text is an answer, but an empty cell may as well be one that was never recorded."""
    return recording in (None, [], {}) or (row.cells and is_blank(recording))


def _named(row: Row, number: int) -> str:
    name = f"row '{preview(row.id, 80)}'" + (f" (line {row.line} of the dataset)" if row.line else "")
    return f"recording {number} of {name}" if len(row.recordings) > 1 else name
