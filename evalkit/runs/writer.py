"""Writes a run folder, and keeps its `Run` in step so that nothing has to be read back."""

import fcntl
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from evalkit.errors import EvalkitError, StopRun
from evalkit.gate.evidence import RowEvidence, SuiteEvidence
from evalkit.runs import run as files
from evalkit.runs.encoding import Encoder, R
from evalkit.runs.privacy import plan_without_text, row_without_text, sample_without_text
from evalkit.runs.records import Plan, RowRecord, Sample
from evalkit.runs.run import Run
from evalkit.runs.summary import Summary

FLUSH_BYTES = 1 << 20
DERIVED = (files.SUMMARY, files.JUNIT, files.COMMENT, files.HTML)
_SET_ASIDE = "samples.earlier"


def check_out_folder(folder: Path, inputs: Iterable[Run]) -> None:
    """A run may replace an earlier run, and nothing else."""
    if any(folder.resolve() == run.folder.resolve() for run in inputs):
        raise EvalkitError(f"{folder} is the baseline or another input of this run. Name another with --out.")
    if not folder.exists():
        return
    if not folder.is_dir():
        raise EvalkitError(f"{folder} is a file. Name a new or empty folder with --out.")
    others = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    if others:
        try:
            Run.open(folder)
        except EvalkitError:
            raise EvalkitError(
                f"{folder} holds files that are not an evalkit run, such as {others[0]}."
                " Name a new or empty folder with --out."
            ) from None


class _Lines:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.count = 0
        self._file = path.open("wb", buffering=0)
        self._pending = bytearray()
        self._size = 0
        self._count_on_disk = 0

    def append(self, line: bytes) -> int:
        offset = self._size + len(self._pending)
        self._pending += line
        self._pending.append(10)
        self.count += 1
        if len(self._pending) > FLUSH_BYTES:
            self.flush()
        return offset

    def flush(self) -> None:
        data, self._pending = memoryview(self._pending), bytearray()
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            self.count = self._count_on_disk
            self._file.truncate(self._size)
            self._file.seek(self._size)
            raise WriteFailed(self.path, error) from None
        self._size, self._count_on_disk = self._file.tell(), self.count

    def close(self) -> None:
        self._file.close()


class WriteFailed(StopRun):
    def __init__(self, path: object, error: OSError) -> None:
        super().__init__(
            f"{path} could not be written: {error.strerror}. Make room or name another folder with --out."
            " Finished samples are kept, and --resume continues from them."
        )


class RunWriter:
    """Rows first, then samples, then `finish`. With `resume`, the samples before are in `earlier`."""

    def __init__(self, folder: Path, plan: Plan, resume: bool = False) -> None:
        self.run = Run(folder, plan)
        self.run.suites = {suite.key: SuiteEvidence(suite) for suite in plan.suites}
        self.earlier = _SET_ASIDE
        self._encode = Encoder().encode
        self._scores_only = plan.scores_only
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._lock = _lock(folder)
            # If it is still there, the last resume was killed before it had taken the samples over.
            if resume and not (folder / _SET_ASIDE).exists():
                (folder / files.SAMPLES).touch()
                (folder / files.SAMPLES).rename(folder / _SET_ASIDE)
            for name in (*DERIVED, *(() if resume else (files.CACHE, files.LOG, _SET_ASIDE))):
                (folder / name).unlink(missing_ok=True)
            self.save_plan()
            self._lines = {
                name: _Lines(folder / name) for name in (files.ROWS, files.SAMPLES, files.BASELINE)
            }
        except OSError as error:
            raise WriteFailed(folder, error) from None
        self._samples = self._lines[files.SAMPLES]

    def add_row(self, suite: SuiteEvidence, record: RowRecord) -> None:
        stored, line = self._encode(row_without_text(record) if self._scores_only else record)
        self._lines[files.ROWS].append(line)
        suite.rows[record.id] = RowEvidence(stored)

    def add_sample(self, suite: SuiteEvidence, sample: Sample) -> None:
        stored, line = self._encode(sample_without_text(sample) if self._scores_only else sample)
        self.run.add(suite, stored, self._samples.append(line))

    def add_baseline_sample(self, suite: SuiteEvidence, sample: Sample) -> None:
        stored, line = self._encode(sample_without_text(sample) if self._scores_only else sample)
        self.run.add_baseline(suite, stored, self._lines[files.BASELINE].append(line))

    def flush(self) -> None:
        for lines in self._lines.values():
            lines.flush()

    def save_plan(self) -> None:
        plan = self.run.plan
        self._replace(files.PLAN, plan_without_text(plan) if self._scores_only else plan)

    def finish(self, stopped: str = "") -> None:
        """After this the `Run` holds exactly what its folder does."""
        try:
            self.flush()
        except WriteFailed as error:
            stopped = stopped or str(error)
        plan = self.run.plan
        plan.state, plan.stopped = "stopped" if stopped else "complete", stopped
        plan.line_counts = {name: lines.count for name, lines in self._lines.items()}
        if self._scores_only:
            plan.stopped = plan_without_text(plan).stopped
        self.save_plan()
        in_memory = sum(len(row.current) for suite in self.run.suites.values() for row in suite.rows.values())
        if in_memory != self._samples.count:
            del self.run.suites

    def save_summary(self, summary: Summary) -> None:
        self.run.summary = self._replace(files.SUMMARY, summary)

    def discard_reports(self) -> None:
        for name in DERIVED:
            (self.run.folder / name).unlink(missing_ok=True)

    def close(self) -> None:
        for lines in self._lines.values():
            lines.close()
        os.close(self._lock)

    def _replace(self, name: str, record: R) -> R:
        stored, data = self._encode(record)
        draft = self.run.folder / f".{name}"
        try:
            draft.write_bytes(msgspec.json.format(data) + b"\n")
            draft.replace(self.run.folder / name)
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise WriteFailed(self.run.folder / name, error) from None
        return stored


def _lock(folder: Path) -> int:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise EvalkitError(f"Another run is writing to {folder}. Name another folder with --out.") from None
    return descriptor
