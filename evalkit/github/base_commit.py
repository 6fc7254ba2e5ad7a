"""The commit that a change sits on."""

from typing import NamedTuple

from evalkit.errors import EvalkitError
from evalkit.github.job import Job
from evalkit.github.records import PullRequest
from evalkit.github.transport import GitHubError


class Base(NamedTuple):
    sha: str
    branch: str


def find_base(job: Job) -> Base | None:
    """None for a repository's first commit."""
    event, github, default = job.event, job.github, job.repository.default_branch
    if pull := event.pull_request:
        return _base_of_pull(job, pull)
    if group := event.merge_group:
        return Base(group.base_sha, group.base_ref.removeprefix("refs/heads/"))
    # A new branch or tag has zeros for `before`, and after a forced push it is no ancestor.
    if event.before and event.before.strip("0") and not event.forced:
        return Base(event.before, job.branch)
    if job.ref == f"refs/heads/{default}":
        return _first_parent(job, default)
    return Base(github.merge_base(default, job.sha), default)


def _base_of_pull(job: Job, pull: PullRequest) -> Base | None:
    """By what is checked out. The payload's base.sha can lag behind what was merged."""
    sha, branch = job.checked_out, pull.base.ref
    if sha == pull.head.sha:  # the workflow chose the branch as it is, not merged
        return Base(job.github.merge_base(branch, sha), branch)
    if sha is None or sha == job.sha:
        return _first_parent(job, branch)
    try:
        parents = [parent.sha for parent in job.github.commit(sha).parents]
    except GitHubError as error:
        if error.status in (404, 422) and job.event_name != "pull_request_target":
            return _first_parent(job, branch)  # an earlier step has committed
        raise
    if pull.head.sha not in parents[1:]:
        raise EvalkitError(
            f"The checkout, {sha[:7]}, is neither this pull request's commit, {pull.head.sha[:7]}, nor its "
            "merge, so the change would not be checked. Remove `ref` from the checkout step."
        )
    return Base(parents[0], branch)


def _first_parent(job: Job, branch: str) -> Base | None:
    parents = job.github.commit(job.sha).parents
    return Base(parents[0].sha, branch) if parents else None
