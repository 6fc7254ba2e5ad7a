"""When the suite test looks at the samples, and when it asks for more."""

from typing import NamedTuple

from evalkit.gate.groups import Group
from evalkit.runs.records import SuitePlan

AUTO_SAMPLES = 3  # under `auto`: for a baseline, in a shard, and before a floor may fail
EVERY_SAMPLE = 1 << 30
# A look that is not the last ends the test only when its z is this far past the threshold.
CONCLUSIVE = 0.8


class Look(NamedTuple):
    samples: int  # of a row that is flaky in the baseline
    steady_samples: int  # of a row that always passes or always fails there
    reach: float  # go on while z is within this of the threshold

    @property
    def even(self) -> bool:
        """Only such a look may confirm a drop: in the others, the baseline's luck chose the rows."""
        return self.samples == self.steady_samples

    def of(self, group: Group) -> int:
        return self.steady_samples if group.before and group.before.steady else self.samples


# Most false leads come from flaky rows, so those run again first.
_AUTO = (Look(1, 1, 1.7), Look(2, 1, 1.2), Look(3, 2, 0.9), Look(4, 4, 0.5), Look(8, 8, 0.0))


def looks(plan: SuitePlan, recorded: bool) -> tuple[Look, ...]:
    if recorded or plan.samples == 1:
        return (Look(EVERY_SAMPLE, EVERY_SAMPLE, 0.0),)
    if plan.samples == "auto":
        return _AUTO
    return tuple(
        Look(plan.samples * rounds, plan.samples * rounds, reach)
        for rounds, reach in enumerate((0.95, 0.5, 0.0), 1)
    )
