"""Prints safely to a terminal, a CI log or a pipe."""

import os
import textwrap
from contextlib import suppress
from typing import Literal, NamedTuple, TextIO

from evalkit.reports.escaping import log_text, printable, without_commands

Style = Literal["plain", "bold", "dim", "red", "green", "yellow"]
_SGR: dict[Style, str] = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33"}
_IN_ASCII = str.maketrans({"→": "->", "…": "...", "−": "-", "±": "+/-", "×": "x", "━": "#", "─": "-"})
_CLEAR_LINE = "\r\x1b[K"
MAX_WIDTH = 120


class Styled(NamedTuple):
    text: str
    style: Style


class Console:
    def __init__(self, stream: TextIO | None) -> None:
        self._stream = stream
        self._encoding = getattr(stream, "encoding", None) or "utf-8"
        self._status_shown = False
        # Some CI systems give a job a terminal, and keep every redraw in its log.
        plain = os.environ.get("TERM") == "dumb" or os.environ.get("CI", "").lower() in ("1", "true")
        self.interactive = bool(stream and stream.isatty()) and not plain
        self._coloured = self.interactive and not os.environ.get("NO_COLOR")

    @property
    def width(self) -> int:
        with suppress(OSError, ValueError):
            if self._stream and (columns := os.get_terminal_size(self._stream.fileno()).columns):
                return min(columns, MAX_WIDTH)
        return 80

    def line(self, *pieces: str | Styled) -> None:
        self._write(self._render(pieces) + "\n")

    def field(self, label: str, text: str, style: Style = "dim", indent: int = 2, column: int = 14) -> None:
        """Text under a hanging label. A log's viewer wraps lines itself, so only a terminal's are wrapped."""
        lines = printable(text).expandtabs(4).strip("\n").split("\n")
        if self.interactive:
            room = max(self.width - indent - column - 1, 20)
            lines = [part for line in lines for part in _wrap(line, room)]
        head = Styled(" " * indent + label.ljust(column), style)
        self.line(head, ("\n" + " " * (indent + column)).join(lines))

    def status(self, *pieces: str | Styled) -> None:
        """A line that the next thing written replaces. Without pieces, only clears it."""
        self._write(self._render(pieces))
        self._status_shown = bool(pieces)

    def _render(self, pieces: tuple[str | Styled, ...]) -> str:
        styled = [piece if isinstance(piece, Styled) else Styled(piece, "plain") for piece in pieces]
        if not self._coloured:
            return log_text(self._encodable("".join(piece.text for piece in styled)))
        texts = [(printable(self._encodable(text)), _SGR.get(style)) for text, style in styled]
        return without_commands("".join(f"\x1b[{sgr}m{text}\x1b[0m" if sgr else text for text, sgr in texts))

    def _encodable(self, text: str) -> str:
        if text.isascii() or self._encoding.lower().startswith("utf"):
            return text
        spelt = printable(text).translate(_IN_ASCII)
        return spelt.encode(self._encoding, "backslashreplace").decode(self._encoding)

    def _write(self, text: str) -> None:
        if self._stream is None:
            return
        try:
            self._stream.write(_CLEAR_LINE * self._status_shown + text)
            self._stream.flush()
        except OSError:
            # Nobody is reading. Python's own flush at exit would fail too, and replace the exit code.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
            self._stream = None
        self._status_shown = False


def _wrap(line: str, width: int) -> list[str]:
    return textwrap.wrap(line, width, break_on_hyphens=False) or [""]
