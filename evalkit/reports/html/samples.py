"""A row's samples for the report: the run folder's own lines, copied without being parsed."""

from contextlib import ExitStack
from typing import Any, BinaryIO, Self

from msgspec import json

from evalkit.gate.evidence import Outcome, RowEvidence
from evalkit.limits import MIB
from evalkit.runs.run import BASELINE, SAMPLES, Run
from evalkit.text import preview

WHOLE_BYTES = 20 * MIB  # for rows with all their samples
EXCERPT_BYTES = 6 * MIB  # then for rows with one sample a side, shortened
ROW_BYTES = 8 * MIB  # a larger row is always an excerpt
_EXCERPT_TEXT = 600
_EXCERPT_ITEMS = 20
_EXCERPT_DEPTH = 8


def inert(encoded: bytes) -> bytes:
    """The same JSON, with nothing that HTML could take for markup."""
    return encoded.replace(b"<", b"\\u003c")


class SampleReader(ExitStack):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._folder = run.folder
        self._whole_room = WHOLE_BYTES
        self._excerpt_room = EXCERPT_BYTES

    def __enter__(self) -> Self:
        self._current = self.enter_context((self._folder / SAMPLES).open("rb"))
        self._baseline = self.enter_context((self._folder / BASELINE).open("rb"))
        return self

    def within_budget(self, row: RowEvidence) -> bytes:
        """The whole row while there is room, then an excerpt, then nothing."""
        if self._whole_room > 0 and (whole := self.whole(row, ROW_BYTES)):
            self._whole_room -= len(whole)
            return whole
        if self._excerpt_room <= 0:
            return b""
        excerpt = self.excerpt(row)
        self._excerpt_room -= len(excerpt)
        return excerpt

    def whole(self, row: RowEvidence, limit: int) -> bytes | None:
        sides = []
        for file, outcomes in (self._current, row.current), (self._baseline, row.baseline or ()):
            lines = []
            for outcome in outcomes:
                line = _line(file, outcome)
                limit -= len(line)
                if limit < 0:
                    return None
                lines.append(line)
            sides.append(b",".join(lines))
        return inert(b'{"record":%b,"samples":[%b],"baseline":[%b]}' % (json.encode(row.record), *sides))

    def excerpt(self, row: RowEvidence) -> bytes:
        record = json.encode(row.record)
        samples = _telling(self._current, row.current, "failed")
        baseline = _telling(self._baseline, row.baseline or [], "passed")
        excerpt = b'{"excerpt":true,"record":%b,"samples":[%b],"baseline":[%b]}' % (record, samples, baseline)
        if len(excerpt) > 4 * _EXCERPT_TEXT:
            excerpt = json.encode(_shortened(json.decode(excerpt), _EXCERPT_DEPTH))
        return inert(excerpt)


def _line(file: BinaryIO, outcome: Outcome) -> bytes:
    file.seek(outcome.offset)
    return file.readline().rstrip()


def _telling(file: BinaryIO, outcomes: list[Outcome], status: str) -> bytes:
    if not outcomes:
        return b""
    return _line(file, next((outcome for outcome in outcomes if outcome.status == status), outcomes[0]))


def _shortened(value: Any, depth: int) -> Any:
    if isinstance(value, str) or (depth == 0 and isinstance(value, list | dict)):
        return preview(value, _EXCERPT_TEXT)
    if isinstance(value, list):
        return [_shortened(item, depth - 1) for item in value[:_EXCERPT_ITEMS]]
    if isinstance(value, dict):
        return {key: _shortened(item, depth - 1) for key, item in list(value.items())[:_EXCERPT_ITEMS]}
    return value
