"""Keeps users' and models' text inert in a log, a terminal or an XML file."""

import re

from evalkit.masking import mask

# Control characters, what XML 1.0 bans, and what reorders or hides text. Tab, LF and the joiners stay.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)
# A runner obeys `::` at the start of a line and `##[` anywhere. Its string comparison may pass over
# invisible characters, so the patterns do too, and the break is a real space.
_WORKFLOW_COMMAND = re.compile(r"^[^!-~\n]*:[^\x00-\x7f]*(?=:)|#[^\x00-\x7f]*#[^\x00-\x7f]*(?=\[)", re.M)


def printable(text: str) -> str:
    """Masked, with each unprintable character spelt out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], mask(text).replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def without_commands(text: str) -> str:
    """Apply it to whole lines: two harmless pieces can join into a command."""
    return _WORKFLOW_COMMAND.sub(r"\g<0> ", text) if ":" in text or "#" in text else text


def log_text(text: str) -> str:
    """Masked, with no control character but tab and newline, and no workflow command."""
    return without_commands(printable(text))
