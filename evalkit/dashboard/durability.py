"""Getting files onto the disk itself, where a power cut cannot lose them."""

import os
from pathlib import Path


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def move_durably(folder: Path, to: Path) -> None:
    for path in *folder.iterdir(), folder:
        flush(path)
    folder.rename(to)
    flush(to.parent)
