"""`--baseline github`: the stored baseline, for the command line in a step of a workflow."""

import os
from pathlib import Path

from evalkit.errors import Problems
from evalkit.github.base_commit import find_base
from evalkit.github.job import Job, on_base_branch
from evalkit.github.names import artifact_name
from evalkit.github.stored import find_stored
from evalkit.runs.run import Run

__all__ = ["baseline_from_environment", "on_base_branch"]


def baseline_from_environment(root: Path) -> tuple[Run, ...]:
    """Empty when none is stored."""
    job = Job.from_environment(root)
    job.refuse_wrong_code()
    name, workflow = (os.environ.get(f"EVALKIT_{key}", "").strip() for key in ("NAME", "BASELINE_WORKFLOW"))
    stored = find_stored(job, find_base(job), artifact_name(name), workflow)
    if stored.damaged and not stored.runs:
        raise Problems(stored.damaged)
    return tuple(stored.runs)
