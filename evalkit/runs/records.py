"""What a run folder stores besides its summary. Stored runs must keep opening: add fields, with defaults."""

from typing import Any, Literal

from msgspec import Struct, field

from evalkit.response import Response
from evalkit.spec.sections import GatePolicy

FORMAT = 1
INTERRUPTED = "It was interrupted. Continue it with --resume."  # Plan.stopped after SIGINT or SIGTERM

Status = Literal["passed", "failed", "errored"]
# planned: the reported score. round: added for the suite test. confirm: a row that looked worse, run
# again. top_up: a flaky row of a future baseline. The last two are chosen by results, so only the row
# test may use them.
Purpose = Literal["planned", "round", "confirm", "top_up"]
SuiteKey = tuple[str, str | None]  # name, variant


class Result(Struct, omit_defaults=True, gc=False):
    """One assertion on one sample. `skipped`: model-graded, and not asked because a prerequisite failed."""

    name: str  # unique within the row, and the same from run to run
    status: Status | Literal["skipped"]
    score: float | None = None
    message: str = ""  # what was expected and found, or why it is undecided
    reasoning: str = ""  # a judge's or a scorer's


class Spend(Struct, omit_defaults=True, gc=False):
    """What one sample cost. Calls are those really made: retries count, cache hits do not."""

    agent_calls: int = 0
    judge_calls: int = 0  # embeddings and simulated users too
    agent_usd: float | None = None  # None: unknown
    judge_usd: float = 0.0
    judge_unpriced: bool = False  # a judge call had no known price, so judge_usd is too low


class Sample(Struct, kw_only=True, omit_defaults=True, gc=False):
    """A line of `samples.jsonl` or `baseline.jsonl`."""

    suite: str
    variant: str | None = None
    row: str
    index: int  # counts a row's samples from 0, whatever their purpose
    purpose: Purpose
    status: Status
    score: float | None = None  # None when errored
    response: Response | None = None  # None when the agent gave none
    error: str = ""  # why it gave none
    results: list[Result] = []
    spend: Spend = field(default_factory=Spend)
    run: str = ""  # in baseline.jsonl: the id of the run that it came from


class RowRecord(Struct, kw_only=True, omit_defaults=True, gc=False):
    """A line of `rows.jsonl`: what reports show of a row, and what tells whether it was edited."""

    suite: str
    variant: str | None = None
    id: str
    line: int | None = None  # in SuitePlan.dataset
    input: Any = None
    messages: list[Any] | None = None
    expected: Any = None
    tags: list[str] = []
    question: str  # digest of what the agent is asked
    checks: str  # digest of expected, assertions and judge
    observed: str = ""  # digest of the fields that were recorded beside its answers, if a check reads any
    recordings: int = 0  # with a recorded agent, how many samples the row has
    cannot_fail: list[str] = []  # names of its assertions that no answer could fail


class RunInfo(Struct, kw_only=True, omit_defaults=True):
    id: str
    created: str  # RFC 3339, UTC
    commit: str | None = None
    branch: str | None = None
    dirty: bool = False  # the working tree differed from the commit
    repository: str | None = None  # owner/name
    url: str | None = None  # of the CI run


class Shard(Struct, frozen=True):
    index: int  # from 1
    count: int


class SuitePlan(Struct, kw_only=True, omit_defaults=True):
    """One suite and variant: with its samples, all that the gate needs."""

    name: str
    variant: str | None = None
    spec: str  # path from the repository's root, else from the working directory
    dataset: str  # likewise; the spec itself for inline rows
    policy: GatePolicy
    samples: int | Literal["auto"]
    repeatable: bool = True  # False: recorded responses, or `compare`, which can run nothing
    as_baseline: bool = False  # it has no baseline, or runs on a base branch
    total_rows: int  # over all shards
    budget_share: float = 1.0  # its part of the run's one false-alarm budget
    spec_digest: str  # the spec and its rows
    agent_digest: str = ""  # the files that the spec names as the agent
    content_digest: str | None = None  # those and the files in `paths`; None without `paths`
    filtered: bool = False  # --filter, --tag or --dataset
    judge_model: str | None = None
    baseline_policy: GatePolicy | None = None  # None: there is no baseline for this suite
    baseline_variant: str | None = None
    baseline_samples: int | Literal["auto"] | None = None
    baseline_runs: list[str] = []  # ids of the runs pooled in baseline.jsonl
    same_as_baseline: bool = False  # the same agent as those runs, so a later run may pool them all
    removed: dict[str, list[str]] = {}  # the baseline's rows that are gone, with their tags
    untagged: list[str] = []  # rows that must_pass covers by their tags in the baseline, and not by today's
    regraded: list[str] = []
    skipped: str = ""  # why the suite was not run
    error: str = ""  # why it could not be run
    notes: list[str] = []

    @property
    def key(self) -> SuiteKey:
        return self.name, self.variant


class Plan(Struct, kw_only=True, omit_defaults=True):
    """`run.json`. It says `running` from before the first sample until after the last."""

    format: int
    evalkit: str  # the version that wrote it
    info: RunInfo
    state: Literal["running", "complete", "stopped"]
    stopped: str = ""  # why
    dry_run: bool = False
    scores_only: bool = False
    shard: Shard | None = None
    baseline: RunInfo | None = None
    suites: list[SuitePlan]
    line_counts: dict[str, int] = {}  # of the JSONL files once the run has ended, to tell a truncated one
    notes: list[str] = []  # about the run as a whole, such as a suite that has vanished
