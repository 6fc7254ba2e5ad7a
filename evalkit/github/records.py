"""The parts of GitHub's REST answers and event payloads that evalkit reads."""

from msgspec import Struct


class User(Struct):
    login: str = ""


class Repository(Struct):
    id: int
    full_name: str = ""
    default_branch: str = ""


class WorkflowRun(Struct):
    id: int
    event: str
    path: str
    head_sha: str
    head_branch: str | None = None
    head_repository: Repository | None = None  # None: a fork that was deleted
    html_url: str | None = None
    conclusion: str | None = None
    run_attempt: int = 1

    @property
    def workflow(self) -> str:
        return workflow_file(self.path)


class ArtifactOrigin(Struct):
    id: int | None = None
    repository_id: int | None = None
    head_repository_id: int | None = None
    head_branch: str | None = None
    head_sha: str | None = None


class Artifact(Struct):
    id: int
    name: str
    expired: bool = False
    created_at: str | None = None
    digest: str | None = None
    workflow_run: ArtifactOrigin | None = None

    @property
    def from_fork(self) -> bool:
        origin = self.workflow_run
        return origin is not None and origin.head_repository_id != origin.repository_id


class CommitRef(Struct):
    sha: str


class _Signature(Struct):
    date: str | None = None


class _CommitDetails(Struct):
    committer: _Signature | None = None


class Commit(Struct):
    sha: str
    parents: list[CommitRef]
    commit: _CommitDetails | None = None

    @property
    def date(self) -> str | None:
        return self.commit.committer.date if self.commit and self.commit.committer else None


class Branch(Struct):
    ref: str
    sha: str
    repo: Repository | None = None  # None: a fork that was deleted


class PullRequest(Struct):
    number: int
    base: Branch
    head: Branch
    user: User | None = None


class Comment(Struct):
    id: int
    body: str = ""
    user: User | None = None


def workflow_file(path: str) -> str:
    """`evals.yml` from `owner/repo/.github/workflows/evals.yml@refs/heads/main`, or from any part of that."""
    return path.partition("@")[0].rpartition("/")[2]
