"""A project's own runs, under `.evalkit/`, and what a RUN argument may name."""

import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from evalkit.errors import EvalkitError, suggest
from evalkit.runs.run import FILES, PLAN, Run
from evalkit.scratch import scratch_folder

HOME = Path(".evalkit")
RUNS = HOME / "runs"
PINNED = HOME / "baseline"
LATEST = HOME / "latest"  # holds the path of the newest run, which --out may have put anywhere


def local_runs(root: Path) -> list[Path]:
    """Oldest first."""
    return sorted(path.parent for path in (root / RUNS).glob(f"*/{PLAN}"))


def locate(reference: str | None, root: Path) -> Run:
    """A folder, a zip or an id. None: the newest run."""
    if reference is None:
        if not (root / LATEST).is_file():
            raise EvalkitError("There is no run here yet. Make one with `evalkit run`.")
        reference = (root / LATEST).read_text(errors="surrogateescape")
    path = root / reference
    if path.is_file():
        from evalkit.runs.archive import unpack

        return unpack(path, scratch_folder())
    for folder in (path, root / RUNS / reference):
        if reference and folder.is_dir():
            return Run.open(folder)
    known = [folder.name for folder in local_runs(root)]
    raise EvalkitError(
        f"'{reference}' is not a run folder, a zip or the id of a run.{suggest(reference, known)}"
    )


def remember_as_latest(folder: Path, root: Path) -> None:
    # A read-only project can still run into --out.
    with suppress(OSError):
        make_home(root)
        # Relative where it can be: a container sees the project under another path.
        path = folder.relative_to(root) if folder.is_relative_to(root) else folder
        (root / LATEST).write_text(str(path), errors="surrogateescape")


def pin(runs: Sequence[Run], root: Path) -> None:
    """Copies, so that the baseline outlives a folder that is deleted or used for another run."""
    make_home(root)
    draft = root / HOME / "baseline.new"
    shutil.rmtree(draft, ignore_errors=True)
    for number, run in enumerate(runs, 1):
        (folder := draft / f"{number:02}").mkdir(parents=True)
        for name in FILES:
            if (run.folder / name).is_file():
                shutil.copyfile(run.folder / name, folder / name)
    unpin(root)
    draft.rename(root / PINNED)


def unpin(root: Path) -> None:
    shutil.rmtree(root / PINNED, ignore_errors=True)


def pinned_runs(root: Path) -> tuple[Run, ...]:
    return tuple(map(Run.open, sorted((root / PINNED).glob("[0-9]*"))))


def make_home(root: Path) -> None:
    (root / HOME).mkdir(exist_ok=True)
    (root / HOME / ".gitignore").write_text("*\n")
