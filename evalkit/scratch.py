"""A process that ends with its command: its temporary folders, its garbage and the quick way out."""

import atexit
import gc
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

_folders: list[Path] = []


def scratch_folder() -> Path:
    _folders.append(Path(tempfile.mkdtemp(prefix="evalkit-")))
    return _folders[-1]


@atexit.register
def _remove_folders() -> None:
    for folder in _folders:
        shutil.rmtree(folder, ignore_errors=True)


def collect_less_often() -> None:
    """A run makes millions of small objects and hardly a cycle; this saves a tenth of it."""
    gc.set_threshold(100_000, 50, 50)


def exit_now(code: int) -> NoReturn:
    """Skips the interpreter's shutdown, which would free a large run object by object."""
    _remove_folders()
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)
