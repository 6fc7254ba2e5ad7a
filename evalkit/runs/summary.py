"""`summary.json`: the verdict and its figures. Sentences in it are plain text, and may hold row ids."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from evalkit.runs.records import RunInfo, SuiteKey

Verdict = Literal["pass", "fail", "error", "skipped"]
EXIT_CODES: dict[Verdict, int] = {"skipped": 0, "pass": 0, "fail": 1, "error": 2}

# The first that applies. suspect: looks worse, not confirmed. cleared: looked worse, and the re-runs
# showed otherwise, is `flaky`.
RowStatus = Literal[
    "regressed", "accepted", "suspect", "errored", "improved", "flaky", "failing", "passing", "not_run"
]


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=list(EXIT_CODES).index, default="error")


class Tally(Struct, gc=False):
    """`passed` of `of` scored samples."""

    passed: int
    of: int


class Comparison(Struct, omit_defaults=True, gc=False):
    """What the row test saw, further runs included: the whole row, or the one assertion that got worse."""

    before: Tally
    after: Tally
    assertion: str | None = None


class RowSummary(Struct, omit_defaults=True, gc=False):
    """Counts and score are of the planned samples."""

    id: str
    passed: int
    failed: int
    errored: int
    score: float | None
    status: RowStatus
    blocks: bool = False  # this row is a reason for the verdict fail or error
    comparison: Comparison | None = None  # None: no baseline, or an added row


class Change(Struct):
    """Over the rows that both runs have, with a 95% interval for `after - before`."""

    before: float
    after: float
    low: float
    high: float
    confirmed_drop: bool


class Rule(Struct):
    """One rule of the gate. `rule` is its key under `gate:`, or all_pass, complete or agent_runs."""

    rule: str
    verdict: Verdict
    message: str  # one sentence with the figures
    remedy: str = ""  # one sentence on what to do
    paste: str = ""  # YAML for the spec that would settle it: `accept` lines, or a floor


class Calls(Struct):
    agent: int = 0
    judge: int = 0


class SuiteSummary(Struct, kw_only=True):
    name: str
    variant: str | None
    verdict: Verdict
    score: float | None = None
    pass_rate: float | None = None
    score_margin: float | None = None  # half the width of a 95% interval for a repeat of this run
    pass_rate_margin: float | None = None
    planned: int = 0  # samples
    scored: int = 0
    calls: Calls  # on a dry run: what a real run would make before any re-run
    agent_usd: float | None = None  # all samples; None: unknown
    judge_usd: float | None = None
    usd_per_sample: float | None = None  # the agent's
    baseline_usd_per_sample: float | None = None
    median_seconds: float | None = None
    baseline_median_seconds: float | None = None
    compared: int = 0  # rows
    regraded: int = 0
    pass_rate_change: Change | None = None
    score_change: Change | None = None
    detectable_drop: float | None = None  # roughly the smallest drop in pass rate that this suite can see
    regressions: list[str] = []
    added: list[str] = []
    removed: list[str] = []
    rules: list[Rule] = []
    warnings: list[str] = []  # shown beside the verdict: nothing to compare, a loosened gate, why skipped
    notes: list[str] = []  # shown further down: a suite that measures nothing, the judge's family
    rows: list[RowSummary] = []

    @property
    def key(self) -> SuiteKey:
        return self.name, self.variant


class Summary(Struct, kw_only=True):
    """The verdict and figures of an evalkit run."""

    format: int
    verdict: Verdict  # a dry run's is skipped
    run: RunInfo
    baseline: RunInfo | None = None
    dry_run: bool = False
    stopped: str = ""  # why the run ended early
    warnings: list[str] = []
    suites: list[SuiteSummary]

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]
