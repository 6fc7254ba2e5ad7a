"""A user's file as text, and its name in messages."""

import os
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.limits import MIB


def shown(path: Path, root: Path) -> str:
    return Path(os.path.relpath(path, root)).as_posix()


def absolute(folder: Path, path: str | Path) -> Path:
    """Without `..`, but with links unresolved: a linked spec finds its files beside the link."""
    return Path(os.path.normpath(folder.absolute() / path))


def read_text(path: Path, shown_path: str, limit: int) -> str:
    """Without a byte-order mark, and with every line ending in a plain newline."""
    try:
        if path.stat().st_size > limit:
            raise EvalkitError(f"{shown_path}: larger than the limit of {limit // MIB} MiB. Split the file.")
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise EvalkitError(
            f"{shown_path}:{line}: not UTF-8 text (byte 0x{error.object[error.start]:02X}). "
            "Save the file as UTF-8."
        ) from None
    except OSError as error:
        raise EvalkitError(f"{shown_path}: cannot be read: {error.strerror}.") from None
    if "\0" in text[:2]:
        raise EvalkitError(f"{shown_path}:1: not UTF-8 text (it starts with NUL). Save the file as UTF-8.")
    return text
