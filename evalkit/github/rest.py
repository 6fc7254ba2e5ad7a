"""One repository through GitHub's REST API."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from msgspec import Struct

from evalkit.errors import EvalkitError
from evalkit.github.records import (
    Artifact,
    Comment,
    Commit,
    CommitRef,
    PullRequest,
    Repository,
    User,
    WorkflowRun,
)
from evalkit.github.transport import GitHubError, decode, send, streamed
from evalkit.limits import MIB

T = TypeVar("T")
Page = TypeVar("Page")
PUBLIC_API = "https://api.github.com"
MAX_DOWNLOAD_BYTES = 2048 * MIB
_PER_PAGE = "100"


class DamagedDownload(EvalkitError):
    pass


class _Artifacts(Struct):
    artifacts: list[Artifact]


class _Runs(Struct):
    workflow_runs: list[WorkflowRun]


class _Comparison(Struct):
    merge_base_commit: CommitRef


class _Viewer(Struct):
    viewer: User


class _GraphAnswer(Struct):
    data: _Viewer


class GitHub:
    """Every method raises GitHubError, which names the permission where one may be missing."""

    def __init__(self, repository: str, token: str, api_url: str = PUBLIC_API) -> None:
        self._api_url = api_url.rstrip("/")
        self._url = f"{self._api_url}/repos/{repository}"
        self._headers = {"Accept": "application/vnd.github+json", "Authorization": f"Bearer {token}"}

    def repository(self) -> Repository:
        return self._get("", "contents: read", Repository)

    def artifacts(self, *, name: str | None = None, run: int | None = None) -> Iterator[Artifact]:
        """In no promised order, expired ones too. A page is fetched when it is reached."""
        path = f"/actions/runs/{run}/artifacts" if run else "/actions/artifacts"
        query = {"name": name} if name else {}
        return self._list(path, "actions: read", query, _Artifacts, lambda page: page.artifacts)

    def download_artifact(self, artifact: Artifact, to: Path) -> None:
        digest = self._download(f"/actions/artifacts/{artifact.id}/zip", "actions: read", to)
        if artifact.digest and artifact.digest != f"sha256:{digest}":
            raise DamagedDownload(f"Artifact {artifact.id} does not match the digest that GitHub lists.")

    def run(self, run: int) -> WorkflowRun:
        return self._get(f"/actions/runs/{run}", "actions: read", WorkflowRun)

    def runs(self, workflow: str | None = None, **filters: str) -> Iterator[WorkflowRun]:
        """In no promised order."""
        path = f"/actions/workflows/{quote(workflow)}/runs" if workflow else "/actions/runs"
        return self._list(path, "actions: read", filters, _Runs, lambda page: page.workflow_runs)

    def dispatch(self, workflow: str, ref: str) -> None:
        path = f"/actions/workflows/{quote(workflow)}/dispatches"
        self._send("POST", path, "actions: write", json={"ref": ref}, repeatable=False)

    def commit(self, sha: str) -> Commit:
        return self._get(f"/commits/{sha}", "contents: read", Commit)

    def history(self, sha: str) -> list[Commit]:
        """The commit and its newest ancestors, a hundred in all."""
        return self._get("/commits", "contents: read", list[Commit], sha=sha, per_page=_PER_PAGE)

    def merge_base(self, branch: str, sha: str) -> str:
        comparison = self._get(f"/compare/{quote(branch)}...{sha}", "contents: read", _Comparison)
        return comparison.merge_base_commit.sha

    def download_source(self, sha: str, to: Path) -> None:
        """A .tar.gz with one folder at its top."""
        self._download(f"/tarball/{sha}", "contents: read", to)

    def pull_request(self, number: int) -> PullRequest:
        return self._get(f"/pulls/{number}", "pull-requests: write", PullRequest)

    def open_pull_requests(self, owner: str, branch: str) -> Iterator[PullRequest]:
        query = {"state": "open", "head": f"{owner}:{branch}"}
        return self._list("/pulls", "pull-requests: write", query, list[PullRequest], list)

    def comments(self, number: int) -> Iterator[Comment]:
        return self._list(f"/issues/{number}/comments", "pull-requests: write", {}, list[Comment], list)

    def add_comment(self, number: int, body: str) -> None:
        path = f"/issues/{number}/comments"
        self._send("POST", path, "pull-requests: write", json={"body": body}, repeatable=False)

    def edit_comment(self, comment: Comment, body: str) -> None:
        self._send("PATCH", f"/issues/comments/{comment.id}", "pull-requests: write", json={"body": body})

    def own_login(self) -> str:
        """Through GraphQL, because `GET /user` refuses an app's token."""
        url = self._api_url.removesuffix("/v3") + "/graphql"
        response = send("POST", url, headers=self._headers, json={"query": "{ viewer { login } }"})
        return decode(response, _GraphAnswer).data.viewer.login

    def _send(self, method: str, path: str, permission: str, **options: Any) -> httpx.Response:
        with _needing(permission):
            return send(method, self._url + path, headers=self._headers, **options)

    def _get(self, path: str, permission: str, kind: type[T], **query: str) -> T:
        return decode(self._send("GET", path, permission, params=query), kind)

    def _list(
        self,
        path: str,
        permission: str,
        query: dict[str, str],
        kind: type[Page],
        items: Callable[[Page], list[T]],
    ) -> Iterator[T]:
        page = {**query, "per_page": _PER_PAGE}
        while True:
            response = self._send("GET", path, permission, params=page)
            yield from items(decode(response, kind))
            if "next" not in response.links:
                return
            # Only the link's query is taken, so the token goes nowhere but to the API.
            page = dict(httpx.URL(response.links["next"]["url"]).params)

    def _download(self, path: str, permission: str, to: Path) -> str:
        digest = hashlib.sha256()
        with (
            _needing(permission),
            streamed("GET", self._url + path, headers=self._headers) as response,
            to.open("wb") as file,
        ):
            for chunk in response.iter_bytes():
                file.write(chunk)
                digest.update(chunk)
                if file.tell() > MAX_DOWNLOAD_BYTES:
                    raise DamagedDownload(f"{path} is larger than {MAX_DOWNLOAD_BYTES // MIB:,} MiB.")
        return digest.hexdigest()


@contextmanager
def _needing(permission: str) -> Iterator[None]:
    try:
        yield
    except GitHubError as error:
        # A private repository answers 404 to a token that may not see it.
        if error.status in (401, 403, 404) and not error.rate_limited:
            raise GitHubError(
                f"{error} The token needs the permission `{permission}`.", error.status
            ) from None
        raise
