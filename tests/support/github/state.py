"""What GitHub knows of one repository."""

import hashlib
import itertools
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

REPOSITORY = {"id": 101, "full_name": "acme/bot", "default_branch": "main"}
FORK = {"id": 202, "full_name": "visitor/bot", "default_branch": "main"}
ACTIONS_BOT = "github-actions[bot]"
WORKFLOW = "evals.yml"
_EPOCH = datetime(2026, 1, 1, tzinfo=UTC)


@dataclass
class Commit:
    sha: str
    parents: list
    files: dict
    date: str


@dataclass
class WorkflowRun:
    id: int
    created: str
    event: str
    head_branch: str
    head_sha: str
    head_repository: dict = field(default_factory=REPOSITORY.copy)
    workflow: str = WORKFLOW
    attempt: int = 1
    conclusion: str | None = None
    backend_id: str = field(default_factory=lambda: str(uuid.uuid4()))


@dataclass
class Artifact:
    id: int
    created: str
    run: WorkflowRun
    name: str
    content: bytes
    digest: str
    job_backend_id: str = ""
    expired: bool = False


@dataclass
class PullRequest:
    number: int
    base: str
    base_sha: str  # as it was when the pull request was opened, which is how it can lag
    head: str
    head_sha: str
    head_repository: dict
    author: str
    comments: list = field(default_factory=list)


class State:
    def __init__(self):
        self.commits, self.branches, self.runs, self.artifacts, self.pulls = {}, {}, {}, {}, {}
        self._ids = itertools.count(1000)

    def next_id(self):
        return next(self._ids)

    def now(self):
        return (_EPOCH + timedelta(minutes=self.next_id())).strftime("%Y-%m-%dT%H:%M:%SZ")

    def commit(self, changes=None, branch="main", parents=None):
        """`changes` maps a path to text, bytes, a link's target as a path, or None to delete it."""
        if parents is None:
            parents = [tip] if (tip := self.branches.get(branch) or self.branches.get("main")) else []
        changes = {
            path: new.encode() if isinstance(new, str) else new for path, new in (changes or {}).items()
        }
        files = {**(self.commits[parents[0]].files if parents else {}), **changes}
        sha = hashlib.sha1(str(self.next_id()).encode()).hexdigest()
        self.commits[sha] = Commit(
            sha, parents, {k: v for k, v in files.items() if v is not None}, self.now()
        )
        if branch:
            self.branches[branch] = sha
        return sha

    def ancestors(self, sha):
        """With the commit itself, newest first."""
        found, waiting = set(), [sha]
        while waiting:
            if (sha := waiting.pop()) not in found:
                found.add(sha)
                waiting += self.commits[sha].parents
        return sorted(found, key=lambda sha: self.commits[sha].date, reverse=True)

    def merge_base(self, one, other):
        shared = set(self.ancestors(other))
        return next(sha for sha in self.ancestors(one) if sha in shared)

    def merge(self, base, head):
        before, after = self.commits[self.merge_base(base, head)].files, self.commits[head].files
        changes = {path: after.get(path) for path in {*before, *after} if before.get(path) != after.get(path)}
        return self.commit(changes, branch=None, parents=[base, head])

    def open_pull(self, changes=None, base="main", head=None, fork=False, author="developer"):
        number = len(self.pulls) + 1
        base_sha, head = self.branches[base], head or f"change-{number}"
        sha = self.commit(changes, branch=None if fork else head, parents=[base_sha])
        self.pulls[number] = PullRequest(
            number, base, base_sha, head, sha, FORK if fork else REPOSITORY, author
        )
        return self.pulls[number]

    def update_pull(self, pull, changes):
        pull.head_sha = self.commit(changes, branch=None, parents=[pull.head_sha])

    def add_comment(self, pull, body, login):
        pull.comments.append({"id": self.next_id(), "body": body, "user": login and {"login": login}})
        return pull.comments[-1]

    def add_run(self, event="push", head_branch="main", head_sha=None, **fields):
        sha = head_sha or self.branches.get(head_branch, "f" * 40)
        run = WorkflowRun(self.next_id(), self.now(), event, head_branch, sha, **fields)
        self.runs[run.id] = run
        return run

    def add_artifact(self, name, content, run=None, **fields):
        digest = "sha256:" + hashlib.sha256(content).hexdigest()
        artifact = Artifact(
            self.next_id(), self.now(), run or self.add_run(), name, content, digest, **fields
        )
        self.artifacts[artifact.id] = artifact
        return artifact

    def artifacts_of(self, run):
        return [artifact for artifact in self.artifacts.values() if artifact.run is run]
