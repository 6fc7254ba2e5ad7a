"""The commit that a change sits on."""

from typing import NamedTuple

from evalkit.github.job import Job


class Base(NamedTuple):
    sha: str
    branch: str


def find_base(job: Job) -> Base | None:
    """None for a repository's first commit."""
    event, github, default = job.event, job.github, job.repository.default_branch
    if pull := event.pull_request:
        if job.checked_out == pull.head.sha:  # the workflow chose the branch as it is, not merged
            return Base(github.merge_base(pull.base.ref, pull.head.sha), pull.base.ref)
        if job.event_name == "pull_request_target":
            return Base(job.sha, pull.base.ref)
        # The payload's base.sha can lag behind what was merged.
        return _first_parent(job, pull.base.ref)
    if group := event.merge_group:
        return Base(group.base_sha, group.base_ref.removeprefix("refs/heads/"))
    # A new branch or tag has zeros for `before`, and after a forced push it is no ancestor.
    if event.before and event.before.strip("0") and not event.forced:
        return Base(event.before, job.branch)
    if job.ref == f"refs/heads/{default}":
        return _first_parent(job, default)
    return Base(github.merge_base(default, job.sha), default)


def _first_parent(job: Job, branch: str) -> Base | None:
    parents = job.github.commit(job.sha).parents
    return Base(parents[0].sha, branch) if parents else None
