"""All that the CLI, the Python API and the action can ask of a run."""

from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING, Literal

from evalkit.errors import EvalkitError
from evalkit.runs.records import Plan, RowRecord, RunInfo, Sample, Shard

if TYPE_CHECKING:
    from evalkit.runs.run import Run


_ANY = 10**12
_RANGES: dict[str, tuple[type[float], int, int]] = {
    "samples": (int, 1, 1000),
    "concurrency": (int, 1, 1024),
    "min_score": (float, 0, 1),
    "min_pass_rate": (float, 0, 1),
    "max_regressions": (int, 0, _ANY),
    "max_cost": (float, 0, _ANY),
}


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    paths: tuple[str, ...] = ()  # specs, folders or globs; none: evals/**/*.eval.yaml
    root: Path = field(default_factory=Path.cwd)  # the working directory; other paths are relative to it
    out: Path | None = None  # None: .evalkit/runs/<run id>
    baselines: tuple["Run", ...] = ()  # the first is the baseline; others are pooled with it where they may
    python: Path | None = None
    samples: int | Literal["auto"] | None = None
    concurrency: int | None = None
    filter: str | None = None
    tags: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()
    dataset: Path | None = None
    min_score: float | None = None
    min_pass_rate: float | None = None
    max_regressions: int | None = None
    max_cost: float | None = None
    dry_run: bool = False
    # Keeps the samples already in `out` (None: the newest run), even if `baselines` is another now.
    resume: bool = False
    shard: Shard | None = None
    scores_only: bool = False
    use_cache: bool = True
    on_base_branch: bool = False  # the run will be stored as a baseline
    # A suite whose key is missing. refuse: nothing runs. error, skip: it gets that verdict, others run.
    without_secrets: Literal["refuse", "error", "skip"] = "refuse"
    upload: bool = True  # to EVALKIT_REPORT_URL, where that is set
    info: RunInfo | None = None  # None: a new id, and what git says of `root`
    notes: tuple[str, ...] = ()  # shown beside the verdict
    stop: Event | None = None  # interrupts a run that is not on the main thread, where signals cannot

    def __post_init__(self) -> None:
        for name, (kind, lowest, highest) in _RANGES.items():
            value = getattr(self, name)
            if value is None or (name, value) == ("samples", "auto"):
                continue
            if isinstance(value, bool) or not isinstance(value, kind | int) or not lowest <= value <= highest:
                number = "a whole number" if kind is int else "a number"
                span = f"{lowest} or more" if highest == _ANY else f"from {lowest} to {highest}"
                raise EvalkitError(
                    f"--{name.replace('_', '-')} must be {number}, {span}, but it is {value!r}."
                )


def parse_shard(text: str) -> Shard:
    index, _, count = (part.strip() for part in text.partition("/"))
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise EvalkitError(f"The shard '{text}' is not I/N with I from 1 to N. Write, say, 2/4.")
    return Shard(int(index), int(count))


class Listener:
    """Hears how a run goes. This one says nothing."""

    def started(self, plan: Plan) -> None:
        pass

    def scheduled(self, count: int) -> None:
        """So many more samples will run."""

    def finished(self, sample: Sample, row: RowRecord) -> None:
        """Called for every sample, so it must be quick. The sample is not masked yet."""

    def retrying(self, cause: str) -> None:
        """A provider is unavailable, and will be asked again."""

    def ended(self) -> None:
        pass

    def warn(self, message: str) -> None:
        pass
