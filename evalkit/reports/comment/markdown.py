"""Untrusted text as inert GitHub Markdown.

GitHub finds mentions and references after rendering, so a backslash is no defence: only code is safe.
"""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter

from evalkit.reports.escaping import one_line, printable

MAX_CELL_LINES = 6
_WORDS_TO_MARK = 25  # in fewer, the eye finds a difference unaided
_BACKTICKS = re.compile("`+")
# GitHub's parser ignores a delimiter of more than 80 backticks, so longer runs are split.
_LONG_RUN = re.compile("`{40}(?=`)")
_TOKEN = re.compile(r"(?:`[^`]+`|\S)+")
_QUOTED = re.compile("`([^`]+)`")
_LETTERS = r"[^\x00-/:-@\[-`{-\x7f]+"  # anything but ASCII punctuation
_WORD = re.compile(rf"[-+$]?{_LETTERS}(?:(?:['/-]|(?<=\d)[.,](?=\d)){_LETTERS})*%?")
# Words that GitHub would link: a commit, GH-1 or a tracker's key, the start of a host's name.
_REFERENCE = re.compile(r"\b[0-9a-f]{7,}\b|[a-z]-\d|www", re.IGNORECASE | re.ASCII)
_LIST_NUMBER = re.compile(r"^\d+(?=[.)])")


def code(text: str) -> str:
    return _span(one_line(text))


def code_lines(text: str) -> str:
    """For a table's cell, where lines wrap to the reader's screen as those of a fenced block do not."""
    lines = [line.rstrip() for line in printable(text).expandtabs(2).split("\n") if line.strip()]
    rest = " ".join(map(str.strip, lines[MAX_CELL_LINES:]))
    return "<br>".join(_span(line) for line in [*lines[:MAX_CELL_LINES], rest] if line)


def code_changes(before: str, after: str) -> tuple[str, str]:
    """Two answers as `code_lines`. Where they are long and nearly alike, the words that differ are bold."""
    old, new = before.split(" "), after.split(" ")
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    if min(len(old), len(new)) < _WORDS_TO_MARK or "\n" in before + after or matcher.ratio() < 0.8:
        return code_lines(before), code_lines(after)
    left: list[str] = []
    right: list[str] = []
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        mark = "" if tag == "equal" else "**"
        for side, words in ((left, old[old_start:old_end]), (right, new[new_start:new_end])):
            if text := one_line(" ".join(words)):
                side.append(mark + _span(text) + mark)
    return " ".join(left), " ".join(right)


def prose(text: str) -> str:
    """A sentence on one line. Plain words stay plain, and all else becomes code, as do `quoted` words."""
    written = []
    for plain, run in groupby(map(_word, _TOKEN.findall(one_line(text))), key=itemgetter(0)):
        words = [word for _, word in run]
        written.append(" ".join(map(_inert, words)) if plain else _inert(" ".join(words)))
    return _LIST_NUMBER.sub(r"\g<0>\\", " ".join(written))


def _word(token: str) -> tuple[bool, str]:
    core = _peel(token)[1]
    return _is_plain(core) or bool(_QUOTED.fullmatch(core)), token


def _inert(words: str) -> str:
    opening, core, closing = _peel(words)
    if _is_plain(core):
        return words
    quoted = _QUOTED.fullmatch(core)
    return opening + _span(quoted[1] if quoted else core) + closing


def _peel(words: str) -> tuple[str, str, str]:
    rest = words.lstrip("(\"'")
    core = rest.rstrip(")\"'.,;:!?")
    return words[: len(words) - len(rest)], core, rest[len(core) :]


def _is_plain(core: str) -> bool:
    return not core or bool(_WORD.fullmatch(core) and not _REFERENCE.search(core))


def block(text: str, language: str = "text") -> str:
    text, longest = _backticks(printable(text).strip("\n"))
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


def table_head(*cells: str) -> str:
    return table_row(cells) + "|:--" * len(cells) + "|\n"


def _span(line: str) -> str:
    line, longest = _backticks(line or " ")
    padding = " " if longest or line != line.strip() else ""
    delimiter = "`" * (longest + 1)
    return f"{delimiter}{padding}{line}{padding}{delimiter}"


def _backticks(text: str) -> tuple[str, int]:
    text = _LONG_RUN.sub(r"\g<0> ", text)
    return text, max(map(len, _BACKTICKS.findall(text)), default=0)
