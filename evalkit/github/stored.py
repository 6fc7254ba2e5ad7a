"""Runs that earlier jobs stored as artifacts."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from evalkit.errors import EvalkitError
from evalkit.github.base_commit import Base
from evalkit.github.job import TRUSTED_EVENTS, Job
from evalkit.github.records import Artifact, Commit, WorkflowRun, workflow_file
from evalkit.github.rest import GitHub
from evalkit.github.transport import GitHubError
from evalkit.limits import MAX_POOLED_RUNS
from evalkit.runs.archive import unpack
from evalkit.runs.eligibility import why_not_baseline
from evalkit.runs.records import RowRecord, Sample
from evalkit.runs.run import ROWS, SAMPLES, Run
from evalkit.scratch import scratch_folder

MAX_ANCESTORS_TRIED = 10


@dataclass
class Stored:
    runs: list[Run] = field(default_factory=list)  # of one commit, newest first
    of_ancestor: bool = False
    damaged: list[str] = field(default_factory=list)  # why artifacts that were passed over cannot be read


def find_stored(job: Job, base: Base | None, name: str, workflow: str = "") -> Stored:
    """A lookup that fails raises GitHubError: it is not the same as finding nothing."""
    try:
        return _Search(job, name, workflow_file(workflow) or job.workflow).nearest(base)
    except GitHubError as error:
        raise GitHubError(f"The baseline could not be looked up. {error}", error.status) from None


def newest_artifact(github: GitHub, run: WorkflowRun, name: str) -> Artifact | None:
    """Re-running some of a run's jobs can leave several of one name."""
    listed = (artifact for artifact in github.artifacts(name=name, run=run.id) if artifact.name == name)
    newest = max(listed, key=lambda artifact: artifact.id, default=None)
    return None if newest is None or newest.expired else newest


def download_run(github: GitHub, artifact: Artifact) -> Run | None:
    """None when it has expired since it was listed."""
    folder = scratch_folder()
    archive = folder / f"{artifact.name}.zip"
    try:
        github.download_artifact(artifact, archive)
    except GitHubError as error:
        if error.status == 410:
            return None
        raise
    run = unpack(archive, folder / artifact.name)
    archive.unlink()
    return run


class _Search:
    """Goes from commits to their runs to those runs' artifacts, so the number of artifacts is no matter."""

    def __init__(self, job: Job, name: str, workflow: str) -> None:
        self._job, self._github, self._name, self._workflow = job, job.github, name, workflow
        self._stored = Stored()

    def nearest(self, base: Base | None) -> Stored:
        job, default = self._job, self._job.repository.default_branch
        # A branch that was cut from the default one shares its runs up to that point.
        branches = list(dict.fromkeys((base.branch if base else default, default)))
        # A scheduled or manual run changes nothing, so an earlier run of its own commit is the nearest.
        again = job.event_name != "push" and job.ref == f"refs/heads/{default}" and not job.event.pull_request
        for sha in dict.fromkeys([job.sha] * again + ([base.sha] if base else [])):
            if self._take(self._trusted(self._runs_at(sha), branches)):
                return self._stored
        if base:
            ancestors = islice(self._runs_of_ancestors(base.sha, branches), MAX_ANCESTORS_TRIED)
            self._stored.of_ancestor = any(map(self._take, ancestors))
        return self._stored

    def _trusted(self, runs: Iterable[WorkflowRun], branches: list[str]) -> list[WorkflowRun]:
        """A fork's pull request runs in this repository too, under whatever branch name the fork likes."""
        return [
            run
            for run in runs
            if run.event in TRUSTED_EVENTS
            and self._job.owns(run.head_repository)
            and run.head_branch in branches
            and run.workflow == self._workflow
            and run.id != self._job.run_id
        ]

    def _runs_at(self, sha: str) -> list[WorkflowRun]:
        """By workflow, since bots and schedules can leave a thousand other runs on a branch's tip."""
        try:
            return list(self._github.runs(self._workflow, head_sha=sha))
        except GitHubError as error:
            # Either the workflow is new or the token may not see it. Only the second fails here too.
            if error.status == 404:
                return list(self._github.runs(head_sha=sha))
            raise

    def _runs_of_ancestors(self, sha: str, branches: list[str]) -> Iterator[list[WorkflowRun]]:
        history = self._github.history(sha)
        since = min((commit.date for commit in history if commit.date), default=None)
        window = {"created": f">={since}"} if since else {}
        for branch in branches:
            by_commit: dict[str, list[WorkflowRun]] = {}
            for run in self._trusted(self._runs_on(branch, window), [branch]):
                by_commit.setdefault(run.head_sha, []).append(run)
            yield from filter(None, map(by_commit.get, _nearest_first(history, sha)))

    def _runs_on(self, branch: str, window: dict[str, str]) -> list[WorkflowRun]:
        try:
            return list(self._github.runs(self._workflow, branch=branch, **window))
        except GitHubError as error:
            # Runs were listed a moment ago, so this is no missing permission: the workflow is new.
            if error.status == 404:
                return []
            raise

    def _take(self, runs: list[WorkflowRun]) -> bool:
        for run in sorted(runs, key=lambda run: run.id, reverse=True)[:MAX_POOLED_RUNS]:
            artifact = newest_artifact(self._github, run, self._name)
            if artifact and not artifact.from_fork and (usable := self._open(artifact, run)):
                self._stored.runs.append(usable)
        return bool(self._stored.runs)

    def _open(self, artifact: Artifact, origin: WorkflowRun) -> Run | None:
        try:
            run = download_run(self._github, artifact)
            # A manual run can check out any ref, and is then no run of the commit that GitHub lists.
            if run is None or why_not_baseline(run) or run.plan.info.commit not in (None, origin.head_sha):
                return None
            for name, kind in ((ROWS, RowRecord), (SAMPLES, Sample)):
                deque(run.lines(name, kind), maxlen=0)  # damage must show while another run can be chosen
        except GitHubError:
            raise
        except EvalkitError as error:
            self._stored.damaged.append(
                f"The artifact {artifact.name} of workflow run {origin.id} cannot be read. {error}"
            )
            return None
        # GitHub's word on where it came from, not the zip's.
        info = run.plan.info
        info.commit, info.branch, info.url = origin.head_sha, origin.head_branch, origin.html_url
        return run


def _nearest_first(history: list[Commit], sha: str) -> Iterator[str]:
    """The ancestors of `sha`. History comes by date, which puts a merged branch before the first parent."""
    parents = {commit.sha: [parent.sha for parent in commit.parents] for commit in history}
    waiting = deque([sha])
    seen = {sha}
    while waiting:
        for parent in parents.get(waiting.popleft(), ()):
            if parent not in seen:
                seen.add(parent)
                waiting.append(parent)
                yield parent
