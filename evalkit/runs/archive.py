"""A run folder as a zip. A zip is untrusted: only the run's own files come out, up to a limit."""

import shutil
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from evalkit.errors import EvalkitError
from evalkit.limits import MAX_UNZIPPED_BYTES, MIB
from evalkit.runs.copying import copy_without_text
from evalkit.runs.run import FILES, PLAN, Run


def pack(run: Run, zip_path: Path, scores_only: bool = False) -> None:
    with (
        TemporaryDirectory() as scratch,
        zipfile.ZipFile(
            zip_path, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive,
    ):
        if scores_only and not run.plan.scores_only:
            run = copy_without_text(run, Path(scratch))
        for name in FILES:
            if (path := run.folder / name).is_file() and not path.is_symlink():
                archive.write(path, name)


def unpack(zip_path: Path, into: Path) -> Run:
    try:
        with zipfile.ZipFile(zip_path) as archive:
            members = _members(archive)
            # zipfile reads no more than a member's declared size.
            if sum(member.file_size for member in members.values()) > MAX_UNZIPPED_BYTES:
                raise EvalkitError(
                    f"{zip_path} unzips to more than the limit of {MAX_UNZIPPED_BYTES // MIB:,} MiB."
                )
            if not members:
                raise EvalkitError(f"{zip_path} is not an evalkit run: it has no {PLAN}.")
            into.mkdir(parents=True, exist_ok=True)
            for name, member in members.items():
                with archive.open(member) as source, (into / name).open("wb") as target:
                    shutil.copyfileobj(source, target)
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise EvalkitError(
            f"{zip_path} cannot be unzipped ({error}): it may be truncated. Fetch it again."
        ) from None
    return Run.open(into)


def _members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """A folder zipped by hand has its files one level down."""
    by_path = {PurePosixPath(member.filename): member for member in archive.infolist()}
    plan = min(
        (path for path in by_path if path.name == PLAN), key=lambda path: len(path.parts), default=None
    )
    if plan is None:
        return {}
    return {name: by_path[plan.with_name(name)] for name in FILES if plan.with_name(name) in by_path}
