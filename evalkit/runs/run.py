"""Reads a run folder. Outcomes stay in memory; whole samples are fetched from disk when a report asks."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from evalkit.errors import EvalkitError
from evalkit.gate.evidence import Checks, Outcome, RowEvidence, SuiteEvidence
from evalkit.runs.records import FORMAT, Plan, RowRecord, Sample, Spend, SuiteKey
from evalkit.runs.summary import Summary

PLAN = "run.json"
ROWS = "rows.jsonl"
SAMPLES = "samples.jsonl"
BASELINE = "baseline.jsonl"
CACHE = "cache.jsonl"
LOG = "agent.log"
SUMMARY = "summary.json"
JUNIT = "junit.xml"
COMMENT = "comment.md"
HTML = "report.html"
FILES = (PLAN, ROWS, SAMPLES, BASELINE, CACHE, LOG, SUMMARY, JUNIT, COMMENT, HTML)

T = TypeVar("T")
_decode_sample = msgspec.json.Decoder(Sample).decode


class _Version(msgspec.Struct):
    format: int


class Run:
    def __init__(self, folder: Path, plan: Plan) -> None:
        self.folder = folder
        self.plan = plan
        self._shared_checks: dict[Checks, Checks] = {}

    @classmethod
    def open(cls, folder: Path) -> "Run":
        if not (folder / PLAN).is_file():
            raise EvalkitError(f"{folder} is not an evalkit run: it has no {PLAN}.")
        return cls(folder, read_json(folder / PLAN, Plan))

    @cached_property
    def summary(self) -> Summary:
        return read_json(self.folder / SUMMARY, Summary)

    @cached_property
    def suites(self) -> dict[SuiteKey, SuiteEvidence]:
        """In the order of `plan.suites` and `summary.suites`."""
        suites = {plan.key: SuiteEvidence(plan) for plan in self.plan.suites}
        with self.agreeing():
            for _, record in self.lines(ROWS, RowRecord):
                suites[record.suite, record.variant].rows[record.id] = RowEvidence(record)
            for offset, sample in self.lines(SAMPLES, Sample):
                self.add(suites[sample.suite, sample.variant], sample, offset)
            for offset, sample in self.lines(BASELINE, Sample):
                self.add_baseline(suites[sample.suite, sample.variant], sample, offset)
        return suites

    @contextmanager
    def agreeing(self) -> Iterator[None]:
        """Around code that looks up the suites and rows that this run's records name."""
        try:
            yield
        except KeyError as error:
            raise _damaged(self.folder, f"its files disagree about {error}") from None

    def samples(self, row: RowEvidence) -> list[Sample]:
        """By index."""
        return self.fetch(SAMPLES, sorted(row.current, key=lambda outcome: outcome.index))

    def baseline_samples(self, row: RowEvidence) -> list[Sample]:
        """As they were compared: pooled, and graded again where the checks changed."""
        return self.fetch(BASELINE, row.baseline or [])

    def fetch(self, name: str, outcomes: list[Outcome]) -> list[Sample]:
        if not outcomes:
            return []
        samples = []
        with (self.folder / name).open("rb") as file:
            for outcome in outcomes:
                file.seek(outcome.offset)
                samples.append(_decode_sample(file.readline()))
        return samples

    def lines(self, name: str, kind: type[T]) -> Iterator[tuple[int, T]]:
        """Each record of a JSONL file with its offset."""
        path = self.folder / name
        decode = msgspec.json.Decoder(kind).decode
        offset = number = 0
        try:
            with path.open("rb") as file:
                for number, line in enumerate(file, 1):
                    if not line.endswith(b"\n") and self.plan.state != "complete":
                        return  # the writer was killed mid-line
                    try:
                        record = decode(line)
                    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
                        raise _damaged(f"{path}:{number}", error) from None
                    yield offset, record
                    offset += len(line)
        except OSError as error:
            raise _damaged(path, error.strerror) from None
        if (written := self.plan.line_counts.get(name, number)) != number:
            raise _damaged(path, f"it has {number:,} of its {written:,} lines")

    def add(self, suite: SuiteEvidence, sample: Sample, offset: int) -> None:
        suite.rows[sample.row].current.append(self.outcome(sample, offset))
        total, spend = suite.spend, sample.spend
        total.agent_calls += spend.agent_calls
        if spend.agent_usd is not None:
            total.agent_usd = (total.agent_usd or 0) + spend.agent_usd
        if spend.judge_calls:
            add_judge_spend(total, spend)
        if sample.response and sample.response.model:
            suite.models.add(sample.response.model)

    def add_baseline(self, suite: SuiteEvidence, sample: Sample, offset: int) -> None:
        row = suite.rows[sample.row]
        if row.baseline is None:
            row.baseline = []
        row.baseline.append(self.outcome(sample, offset))
        if sample.spend.judge_calls:  # it was graded again
            add_judge_spend(suite.spend, sample.spend)

    def outcome(self, sample: Sample, offset: int) -> Outcome:
        checks = tuple(
            [(r.name, r.status == "passed") for r in sample.results if r.status in ("passed", "failed")]
        )
        response = sample.response
        return Outcome(
            sample.index,
            sample.purpose,
            sample.status,
            sample.score,
            self._shared_checks.setdefault(checks, checks),
            response is None and sample.status == "failed",
            sample.spend.agent_usd,
            response.seconds if response else None,
            offset,
        )


def add_judge_spend(total: Spend, spend: Spend) -> None:
    total.judge_calls += spend.judge_calls
    total.judge_usd += spend.judge_usd
    total.judge_unpriced |= spend.judge_unpriced


def read_json(path: Path, kind: type[T]) -> T:
    try:
        data = path.read_bytes()
        if (version := msgspec.json.decode(data, type=_Version).format) > FORMAT:
            raise EvalkitError(
                f"{path} has format {version}, and this evalkit reads up to {FORMAT}. Upgrade evalkit."
            )
        return msgspec.json.decode(data, type=kind)
    except OSError as error:
        raise _damaged(path, error.strerror) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _damaged(path, error) from None


def _damaged(place: object, cause: object) -> EvalkitError:
    return EvalkitError(
        f"{place}: the run is truncated or damaged ({cause}). Use another run, or run it again."
    )
