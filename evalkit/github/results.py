"""The `results` input: run folders that earlier steps or jobs made, joined into one."""

import glob
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.github.inputs import Inputs
from evalkit.github.job import Job
from evalkit.runner.merge import merge
from evalkit.runs.copying import copy_without_text
from evalkit.runs.locate import locate
from evalkit.runs.run import PLAN, Run
from evalkit.scratch import scratch_folder


def join_results(job: Job, inputs: Inputs) -> Run:
    paths = dict.fromkeys(path for pattern in inputs.results for path in _matches(pattern, inputs.root))
    runs = [locate(str(path), inputs.root) for path in paths]
    for run in runs:
        _refuse_other_commit(job, run)
    if inputs.scores_only:
        runs = [copy_without_text(run, scratch_folder()) for run in runs]
    if inputs.out in (run.folder for run in runs):
        runs = [merge(runs, scratch_folder())]
    return merge(runs, inputs.out)


def _refuse_other_commit(job: Job, run: Run) -> None:
    """A folder that was committed or left behind says nothing about this change."""
    commit, trigger = run.plan.info.commit, job.event.workflow_run
    if commit and commit not in (job.sha, job.head_sha, job.checked_out, trigger and trigger.head_sha):
        raise EvalkitError(
            f"`results`: {run.folder.name} is a run of commit {commit[:7]}, but this job is for "
            f"{job.head_sha[:7]}. Look at the step that should have made it, or check that commit out here."
        )


def _matches(pattern: str, root: Path) -> list[Path]:
    """Run folders, zips, and the runs directly inside a folder, where download-artifact puts them."""
    found = []
    for match in sorted(glob.glob(pattern, root_dir=root, recursive=True)):  # noqa: PTH207 - may be absolute
        path = (root / match).resolve()
        if (path / PLAN).is_file() or path.suffix == ".zip":
            found.append(path)
        else:
            found += sorted(plan.parent for plan in path.glob(f"*/{PLAN}"))
    if not found:
        raise EvalkitError(
            f"`results`: there is no run at {pattern}. Look at the step or job that should have made it."
        )
    return found
