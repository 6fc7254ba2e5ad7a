"""What the gate looks at: a few numbers a sample, small enough to hold for 100,000 rows."""

from msgspec import Struct, field

from evalkit.gate.history import History
from evalkit.runs.records import Purpose, RowRecord, Spend, Status, SuitePlan

# (name, passed) for each decided assertion. Equal tuples are shared, so they cost no memory.
Checks = tuple[tuple[str, bool], ...]


class Outcome(Struct, gc=False):
    index: int
    purpose: Purpose
    status: Status
    score: float | None  # None when errored
    checks: Checks = ()
    crashed: bool = False  # the agent raised, crashed or timed out
    usd: float | None = None  # the agent's cost
    seconds: float | None = None
    offset: int = 0  # of the whole sample in its file; the gate ignores it


class RowEvidence(Struct, gc=False):
    record: RowRecord
    # In the order in which they finished, which is not that of their indexes.
    current: list[Outcome] = []
    # Of all pooled runs, so indexes repeat. None: no baseline, or an added row.
    baseline: list[Outcome] | None = None
    # The gate's memory of the two lists, renewed when one grows. So only ever append to them.
    digested_current: History | None = None
    digested_baseline: History | None = None


class SuiteEvidence(Struct):
    plan: SuitePlan
    rows: dict[str, RowEvidence] = {}  # by id, in the dataset's order; in a shard, only its own
    spend: Spend = field(default_factory=Spend)  # summed over `current`
    models: set[str] = set()  # that the responses reported


class Want(Struct, gc=False):
    """A sample that the gate asks the runner for."""

    row: str
    index: int
    purpose: Purpose
