"""The dashboard's GitHub repository: importing its artifacts, and starting its workflow."""

import os
import re
from dataclasses import dataclass, field

from evalkit.dashboard.store import Store
from evalkit.errors import EvalkitError
from evalkit.github.names import is_whole_run
from evalkit.github.records import Artifact
from evalkit.github.rest import PUBLIC_API, GitHub
from evalkit.github.transport import GitHubError
from evalkit.text import counted

# Other events run on the default branch, yet may be handling a fork's code or files.
_OWN_EVENTS = ("push", "pull_request", "merge_group", "schedule", "workflow_dispatch")
_GONE = (404, 410)  # deleted or expired since it was listed


class _Untrusted(EvalkitError):
    pass


@dataclass
class Imported:
    stored: int = 0
    left: int = 0  # beyond the limit
    skipped: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        rest = f" {counted(self.left, 'older artifact')} can be imported next time." if self.left else ""
        return "\n".join([f"Imported {counted(self.stored, 'run')}.{rest}", *self.skipped])


class Repository:
    def __init__(self, name: str) -> None:
        if not re.fullmatch(r"[\w-]+/[\w.-]+", name):
            raise EvalkitError(f"'{name}' is not a repository. Write it as owner/name.")
        token = (os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN") or "").strip()
        if not token:
            raise EvalkitError(
                f"Set GITHUB_TOKEN to a token for {name}: `actions: read` to import artifacts, "
                "and `actions: write` for the Run button."
            )
        self.name = name
        self._github = GitHub(name, token, os.environ.get("GITHUB_API_URL") or PUBLIC_API)

    def dispatch(self, workflow: str, ref: str) -> str:
        """Gives the branch that it runs on."""
        ref = ref or self._github.repository().default_branch
        self._github.dispatch(workflow, ref)
        return ref

    def import_artifacts(self, store: Store, limit: int) -> Imported:
        """Up to `limit`: the newest that no import has met, then those that failed before."""
        met = store.database.all("SELECT id, settled FROM artifacts WHERE repository = ?", self.name)
        settled = {artifact["id"]: artifact["settled"] for artifact in met}
        wanted = {
            artifact.id: artifact
            for artifact in self._github.artifacts()
            if is_whole_run(artifact.name) and not artifact.expired and not settled.get(artifact.id)
        }
        outcome = Imported(left=max(0, len(wanted.keys() - settled.keys()) - limit))
        for key in sorted(wanted, key=lambda key: (key in settled, -key))[:limit]:
            is_settled = True
            try:
                outcome.stored += self._import(store, wanted[key])
            except EvalkitError as error:
                if isinstance(error, GitHubError) and error.status not in _GONE:
                    raise GitHubError(f"{error} {outcome.stored:,} were imported before that.") from None
                outcome.skipped.append(f"Skipped artifact {key}: {error}")
                is_settled = isinstance(error, _Untrusted)
            with store.database.transaction() as connection:
                connection.execute("REPLACE INTO artifacts VALUES (?, ?, ?)", (self.name, key, is_settled))
        return outcome

    def _import(self, store: Store, artifact: Artifact) -> bool:
        origin = artifact.workflow_run
        if origin is None or origin.id is None or artifact.from_fork:
            raise _Untrusted("It is from a fork, whose runs could claim any branch and any score.")
        if (event := self._github.run(origin.id).event) not in _OWN_EVENTS:
            raise _Untrusted(f"A {event} run may hold a fork's results.")
        with store.scratch() as scratch:
            self._github.download_artifact(artifact, scratch / "run.zip")
            return store.receive(scratch / "run.zip", "artifact")[1]
