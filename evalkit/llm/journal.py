"""A JSONL file of cache entries. Memory holds only their offsets. No fault of the file is ever an error."""

from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import BinaryIO

import msgspec

from evalkit.limits import MIB

MAX_LINE_BYTES = MIB
UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class _Keyed(msgspec.Struct):
    key: str


_decode_key = msgspec.json.Decoder(_Keyed).decode


class Journal:
    def __init__(self, path: Path, *, max_bytes: int = 0, read: bool = True) -> None:
        """It is appended to, by any number of processes, until it has `max_bytes`."""
        self._offsets: dict[int, int] = {}
        self._max_bytes = max_bytes
        self._reader: BinaryIO | None = None
        self._writer: FileIO | None = None
        if max_bytes:
            with suppress(OSError):
                self._writer = path.open("ab", buffering=0)
        with suppress(OSError):
            if path.is_file():
                self._reader = path.open("rb")
                self._index(self._reader, keep=read)

    def get(self, key: str) -> bytes | None:
        offset = self._offsets.get(hash(key))
        if offset is not None and self._reader:
            with suppress(OSError):
                self._reader.seek(offset)
                return self._reader.readline(MAX_LINE_BYTES)
        return None

    def append(self, key: str, line: bytes) -> None:
        if (end := self._write(line)) is not None:
            self._offsets[hash(key)] = end - len(line)

    def close(self) -> None:
        for file in filter(None, (self._reader, self._writer)):
            file.close()
        self._reader = self._writer = None

    def _index(self, file: BinaryIO, keep: bool) -> None:
        offset, last = 0, b"\n"
        while line := file.readline(MAX_LINE_BYTES):
            if keep:
                with suppress(*UNREADABLE):
                    self._offsets[hash(_decode_key(line).key)] = offset
            offset, last = offset + len(line), line
        if not last.endswith(b"\n"):  # torn: it must not take the next line with it
            self._write(b"\n")

    def _write(self, data: bytes) -> int | None:
        """One system call, so that lines of concurrent runs never interleave. Returns where it ended."""
        if self._writer is None:
            return None
        with suppress(OSError):
            if self._writer.tell() + len(data) <= self._max_bytes and self._writer.write(data) == len(data):
                return self._writer.tell()
        self._writer.close()
        self._writer = None
        return None
