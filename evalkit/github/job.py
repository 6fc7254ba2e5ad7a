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
    top: Path  # of the checkout, which `path:` can put below the workspace

    @classmethod
    def from_environment(cls, working_directory: Path | str) -> "Job":
        workspace = Path(_variable("GITHUB_WORKSPACE")).resolve()
        name, run_id = _variable("GITHUB_REPOSITORY"), int(_variable("GITHUB_RUN_ID"))
        github = GitHub(name, _token(), os.environ.get("GITHUB_API_URL") or PUBLIC_API)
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
            workspace=workspace,
            top=_top(workspace, (workspace / working_directory).resolve()),
        )

    @property
    def run_url(self) -> str:
        return f"{self.repository_url}/actions/runs/{self.run_id}"

    @property
    def branch(self) -> str:
        pull = self.event.pull_request
        if pull is None:
            return self.ref.split("/", 2)[-1]
        # A fork's branch can be called main too.
        return f"fork:{pull.head.ref}" if self.from_fork else pull.head.ref

    @property
    def head_sha(self) -> str:
        """The commit as its author knows it: not a pull request's test merge."""
        pull = self.event.pull_request
        return pull.head.sha if pull else self.sha

    @property
    def tested_sha(self) -> str:
        return self.head_sha if self.checked_out == self.head_sha else self.sha

    @property
    def checked_out(self) -> str | None:
        """Read from the files, since the image has no git."""
        git = self.top / ".git"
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

    def refuse_wrong_code(self) -> None:
        """Some events give a fork's code this repository's secrets, or check out something else."""
        if self.from_fork and self.event_name in ("pull_request_target", "workflow_run"):
            raise EvalkitError(
                f"evalkit will not run a fork's code under {self.event_name}, where that code could read "
                "this repository's secrets. Use pull_request, and a workflow_run job to post the comment."
            )
        if self.event_name == "pull_request_target" and self.checked_out in (None, self.sha):
            raise EvalkitError(
                "Under pull_request_target the checkout is the base branch, so the pull request would not "
                "be checked. Use pull_request."
            )
        if self.event_name == "issue_comment":
            raise EvalkitError(
                "An issue_comment event does not say which commit to check, or whose code that is. "
                "Use pull_request, with `types: [labeled]` to run on request."
            )

    def owns(self, repository: Repository | None) -> bool:
        return repository is not None and repository.id == self.repository.id


def on_base_branch() -> bool:
    """Whether this job's run can become a baseline."""
    on_branch = os.environ.get("GITHUB_REF", "").startswith("refs/heads/")
    return on_branch and os.environ.get("GITHUB_EVENT_NAME") in TRUSTED_EVENTS


def _top(workspace: Path, root: Path) -> Path:
    """The outermost, since one further in is a submodule or another repository."""
    inside = (folder for folder in (*reversed(root.parents), root) if folder.is_relative_to(workspace))
    return next((folder for folder in inside if (folder / ".git").exists()), workspace)


def _token() -> str:
    for name in ("INPUT_GITHUB-TOKEN", "GITHUB_TOKEN", "GH_TOKEN"):
        if token := os.environ.get(name, "").strip():
            return token
    raise EvalkitError(
        "There is no GitHub token. Leave the action's `github-token` input at its default, or give the "
        "step that runs the command `env: {GITHUB_TOKEN: '${{ github.token }}'}`."
    )


def _variable(name: str) -> str:
    if value := os.environ.get(name):
        return value
    raise EvalkitError(f"{name} is not set. This works only inside a job of GitHub Actions.")
