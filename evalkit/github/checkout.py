"""The base commit's files, outside the workspace. They come as an archive, since the image has no git."""

import os
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.github.rest import GitHub
from evalkit.scratch import scratch_folder


def check_out(github: GitHub, sha: str) -> Path:
    folder = scratch_folder().resolve()
    packed = folder / "source.tar.gz"
    github.download_source(sha, packed)
    try:
        with tarfile.open(packed) as archive:
            # Not `data`, which refuses absolute links. Python has these filters from 3.11.4 on.
            archive.extraction_filter = getattr(tarfile, "tar_filter", None)
            archive.extractall(folder)
    except (tarfile.TarError, EOFError, OSError) as error:
        raise EvalkitError(f"The source of commit {sha[:7]} cannot be unpacked: {error}") from None
    packed.unlink()
    checkout = next(folder.iterdir(), folder)
    (checkout / ".git").mkdir()  # a run names its files from the folder that has this
    return checkout


@contextmanager
def variables_moved(workspace: Path, checkout: Path) -> Iterator[None]:
    """Points paths in the environment at the checkout. Otherwise PYTHONPATH would have the base commit
    import the change's code, and the change be compared with itself."""
    before = {name: value for name, value in os.environ.items() if str(workspace) in value}
    for name, value in before.items():
        entries = (
            _moved(entry, workspace, checkout, name == "PYTHONPATH") for entry in value.split(os.pathsep)
        )
        os.environ[name] = os.pathsep.join(entries)
    try:
        yield
    finally:
        os.environ.update(before)


def _moved(entry: str, workspace: Path, checkout: Path, always: bool) -> str:
    """What an earlier step wrote, such as a credentials file, is not in the checkout and stays."""
    if not Path(entry).is_relative_to(workspace):
        return entry
    counterpart = checkout / Path(entry).relative_to(workspace)
    return str(counterpart) if always or os.path.lexists(counterpart) else entry
