"""All that the CLI, the Python API and the action can ask of a run."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from evalkit.runs.records import Plan, RowRecord, RunInfo, Sample, Shard

if TYPE_CHECKING:
    from evalkit.runs.run import Run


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


class Listener:
    """Hears how a run goes. This one says nothing."""

    def started(self, plan: Plan) -> None:
        pass

    def scheduled(self, count: int) -> None:
        """So many more samples will run."""

    def finished(self, sample: Sample, row: RowRecord) -> None:
        """Called for every sample, so it must be quick. The sample is not masked yet."""

    def ended(self) -> None:
        pass

    def warn(self, message: str) -> None:
        pass
