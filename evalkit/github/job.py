"""The workflow job that evalkit runs in, from the runner's variables and the event's payload."""

import os
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec import Struct

from evalkit.errors import EvalkitError
from evalkit.github.records import PullRequest, Repository, WorkflowRun, workflow_file
from evalkit.github.rest import PUBLIC_API, GitHub

# Only these run a branch's own code, so only their runs can be baselines.
TRUSTED_EVENTS = ("push", "schedule", "workflow_dispatch")
_DEPENDABOT = "dependabot[bot]"


class MergeGroup(Struct):
    base_sha: str
    base_ref: str


class Event(Struct):
    repository: Repository | None = None  # a schedule's payload may lack it
    pull_request: PullRequest | None = None
    merge_group: MergeGroup | None = None
    workflow_run: WorkflowRun | None = None
    before: str | None = None
    forced: bool = False


@dataclass(frozen=True, kw_only=True)
class Job:
    github: GitHub
    event_name: str
    event: Event
    repository: Repository
    repository_url: str
    workflow: str  # its file's name
    run_id: int
    attempt: int
    sha: str
    ref: str
    actor: str
    workspace: Path

    @classmethod
    def from_environment(cls, token: str) -> "Job":
        name, run_id = _variable("GITHUB_REPOSITORY"), int(_variable("GITHUB_RUN_ID"))
        github = GitHub(name, token, os.environ.get("GITHUB_API_URL") or PUBLIC_API)
        try:
            event = msgspec.json.decode(Path(_variable("GITHUB_EVENT_PATH")).read_bytes(), type=Event)
        except (OSError, msgspec.DecodeError) as error:
            raise EvalkitError(f"The event at GITHUB_EVENT_PATH cannot be read: {error}") from None
        return cls(
            github=github,
            event_name=_variable("GITHUB_EVENT_NAME"),
            event=event,
            repository=event.repository or github.repository(),
            repository_url=f"{_variable('GITHUB_SERVER_URL')}/{name}",
            workflow=workflow_file(os.environ.get("GITHUB_WORKFLOW_REF") or github.run(run_id).path),
            run_id=run_id,
            attempt=int(os.environ.get("GITHUB_RUN_ATTEMPT") or 1),
            sha=_variable("GITHUB_SHA"),
            ref=_variable("GITHUB_REF"),
            actor=os.environ.get("GITHUB_ACTOR", ""),
            workspace=Path(_variable("GITHUB_WORKSPACE")),
        )

    @property
    def run_url(self) -> str:
        return f"{self.repository_url}/actions/runs/{self.run_id}"

    @property
    def branch(self) -> str:
        pull = self.event.pull_request
        return pull.head.ref if pull else self.ref.split("/", 2)[-1]

    @property
    def head_sha(self) -> str:
        """The commit as its author knows it: not a pull request's test merge."""
        pull = self.event.pull_request
        return pull.head.sha if pull else self.sha

    @property
    def checked_out(self) -> str | None:
        """Read from the files, since the image has no git."""
        git = self.workspace / ".git"
        try:
            head = (git / "HEAD").read_text().strip()
            return (git / head[5:]).read_text().strip() if head.startswith("ref: ") else head
        except OSError:
            return None

    @property
    def from_fork(self) -> bool:
        pull, trigger = self.event.pull_request, self.event.workflow_run
        if pull:
            return not self.owns(pull.head.repo)
        return trigger is not None and not self.owns(trigger.head_repository)

    @property
    def gets_no_secrets(self) -> bool:
        pull = self.event.pull_request
        return self.from_fork or _DEPENDABOT in (self.actor, pull and pull.user and pull.user.login)

    def owns(self, repository: Repository | None) -> bool:
        return repository is not None and repository.id == self.repository.id


def on_base_branch() -> bool:
    """Whether this job's run can become a baseline."""
    on_branch = os.environ.get("GITHUB_REF", "").startswith("refs/heads/")
    return on_branch and os.environ.get("GITHUB_EVENT_NAME") in TRUSTED_EVENTS


def _variable(name: str) -> str:
    if value := os.environ.get(name):
        return value
    raise EvalkitError(f"{name} is not set. This works only inside a job of GitHub Actions.")
