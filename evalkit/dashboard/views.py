"""The data behind the report's views, for a stored run or for two compared. All of it can be made again."""

import gzip
import io
import shutil
import threading
from pathlib import Path
from tempfile import TemporaryDirectory

from evalkit import __version__
from evalkit.dashboard.durability import flush
from evalkit.errors import EvalkitError
from evalkit.limits import MIB
from evalkit.reports.html.data import report_lines
from evalkit.reports.html.samples import SampleReader
from evalkit.runner.compare import compare
from evalkit.runs.run import Run

_COMPARISONS_KEPT = 8
_ROW_BYTES = 64 * MIB


def _write_view(run: Run, path: Path) -> None:
    with io.BufferedWriter(gzip.GzipFile(path, "wb", compresslevel=1), MIB) as packed:
        packed.writelines(report_lines(run))


class Views:
    """A cache on disk, by the runs' keys."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self._folder = folder / __version__
        self._comparisons = self._folder / "comparisons"
        self._comparisons.mkdir(parents=True, exist_ok=True)
        self._scratch = scratch
        # A large run takes hundreds of MiB to open, so one is opened at a time and the last is kept.
        self._lock = threading.Lock()
        self._opened: tuple[Path, Run] | None = None

    def of_run(self, key: int, run: Run) -> Path:
        path = self._folder / f"{key}.gz"
        if not path.exists():
            with self._lock, TemporaryDirectory(dir=self._scratch) as scratch:
                _write_view(run, draft := Path(scratch, "view"))
                flush(draft)
                draft.replace(path)
        return path

    def of_comparison(self, baseline: tuple[int, Path], current: tuple[int, Path]) -> tuple[Path, Path]:
        """The view, and the folder of the run that the comparison is."""
        place = self._comparisons / f"{baseline[0]}-{current[0]}"
        with self._lock:
            if not place.exists():
                with TemporaryDirectory(dir=self._scratch) as scratch:
                    made = Path(scratch, "made")
                    made.mkdir()
                    run = compare(Run.open(baseline[1]), Run.open(current[1]), made / "run")
                    _write_view(run, made / "view.gz")
                    self._drop_comparisons(_COMPARISONS_KEPT - 1)
                    made.rename(place)
        return place / "view.gz", place / "run"

    def whole_row(self, view: Path, folder: Path, suite: int, row: str) -> bytes:
        """For a row that the view had no room for."""
        with self._lock:
            if self._opened is None or self._opened[0] != view:
                self._opened = view, Run.open(folder)
            run = self._opened[1]
            found = dict(enumerate(run.suites.values())).get(suite)
            if found is None or row not in found.rows:
                raise EvalkitError("The run has no such row.")
            with SampleReader(run) as reader:
                return reader.whole(found.rows[row], _ROW_BYTES) or reader.excerpt(found.rows[row])

    def forget(self, key: int) -> None:
        (self._folder / f"{key}.gz").unlink(missing_ok=True)
        with self._lock:
            for place in self._comparisons.iterdir():
                if str(key) in place.name.split("-"):
                    shutil.rmtree(place, ignore_errors=True)

    def _drop_comparisons(self, keep: int) -> None:
        places = sorted(self._comparisons.iterdir(), key=lambda place: -place.stat().st_mtime)
        for place in places[keep:]:
            shutil.rmtree(place, ignore_errors=True)
