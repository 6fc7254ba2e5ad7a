"""What `--baseline` may name."""

from collections.abc import Sequence
from pathlib import Path

from evalkit.runs.locate import locate, pinned_runs
from evalkit.runs.run import Run

GITHUB = "github"
NONE = "none"


def resolve_baselines(references: Sequence[str], root: Path) -> tuple[Run, ...]:
    """With no reference, the pinned baseline, if there is one."""
    if not references:
        return pinned_runs(root)
    runs: list[Run] = []
    for reference in references:
        if reference == GITHUB:
            from evalkit.github.baseline import baseline_from_environment

            runs += baseline_from_environment(root)
        elif reference != NONE:
            runs.append(locate(reference, root))
    return tuple(runs)
