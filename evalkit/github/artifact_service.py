"""Uploads an artifact of the current run, as GitHub's own client does."""

import base64
import hashlib
import os
from pathlib import Path
from typing import Any

import httpx
import msgspec

from evalkit.github.transport import GitHubError, decode, send
from evalkit.limits import MIB

_SERVICE = "/twirp/github.actions.results.api.v1.ArtifactService/"
_BLOCK_BYTES = 8 * MIB
_BLOB_HEADERS = {"x-ms-version": "2026-04-06"}


def upload_artifact(archive: Path, name: str, *, replace: bool) -> int:
    """Returns its id. `replace`: an artifact of this name is an earlier attempt's, not another job's."""
    service = _Service()
    try:
        url = service.create(name)
    except GitHubError as error:
        if error.status != 409:
            raise
        if not replace:
            raise GitHubError(
                f"This workflow run already has an artifact {name}. Give each job and matrix leg that uses "
                "evalkit a `name` of its own, or one is compared with another's baseline."
            ) from None
        service.delete(name)
        url = service.create(name)
    digest = _put_blob(archive, url)
    size = str(archive.stat().st_size)
    return int(_field(service.call("FinalizeArtifact", name=name, size=size, hash=digest), "artifact_id"))


class _Service:
    def __init__(self) -> None:
        token, url = os.environ.get("ACTIONS_RUNTIME_TOKEN"), os.environ.get("ACTIONS_RESULTS_URL")
        if not token or not url:
            raise GitHubError(
                "This job has no artifact service, as on GitHub Enterprise Server. "
                "Later runs will run their base commit instead."
            )
        self._url = httpx.URL(url).join(_SERVICE)
        self._headers = {"Authorization": f"Bearer {token}"}
        self._ids = _backend_ids(token)

    def call(self, method: str, **fields: Any) -> dict[str, Any]:
        response = send("POST", self._url.join(method), headers=self._headers, json=self._ids | fields)
        return decode(response, dict[str, Any])

    def create(self, name: str) -> str:
        created = self.call("CreateArtifact", name=name, version=7, mime_type="application/zip")
        return str(_field(created, "signed_upload_url"))

    def delete(self, name: str) -> None:
        for listed in self.call("ListArtifacts", name_filter=name).get("artifacts", ()):
            self.call("DeleteArtifact", name=name, **{key: _field(listed, key) for key in self._ids})


def _backend_ids(token: str) -> dict[str, str]:
    try:
        claims = msgspec.json.decode(base64.urlsafe_b64decode(token.split(".")[1] + "=="))
        scope = next(scope for scope in claims["scp"].split() if scope.startswith("Actions.Results:"))
        _, run, job = scope.split(":")
    except (ValueError, LookupError, StopIteration, msgspec.DecodeError):
        raise GitHubError("ACTIONS_RUNTIME_TOKEN does not say which job this is.") from None
    return {"workflow_run_backend_id": run, "workflow_job_run_backend_id": job}


def _field(answer: dict[str, Any], name: str) -> Any:
    """The service may spell it in snake_case or in camelCase."""
    for key, value in answer.items():
        if value and key.replace("_", "").lower() == name.replace("_", ""):
            return value
    raise GitHubError(f"The artifact service's answer has no {name}.")


def _put_blob(archive: Path, signed_url: str) -> str:
    digest, blocks = hashlib.sha256(), list[str]()
    with archive.open("rb") as file:
        while chunk := file.read(_BLOCK_BYTES):
            # Digits in threes encode to letters and digits alone, which need no quoting.
            blocks.append(base64.b64encode(b"%09d" % len(blocks)).decode())
            send("PUT", f"{signed_url}&comp=block&blockid={blocks[-1]}", content=chunk, headers=_BLOB_HEADERS)
            digest.update(chunk)
    listed = "".join(f"<Latest>{block}</Latest>" for block in blocks)
    send(
        "PUT",
        f"{signed_url}&comp=blocklist",
        content=f'<?xml version="1.0" encoding="UTF-8"?><BlockList>{listed}</BlockList>',
        headers={**_BLOB_HEADERS, "x-ms-blob-content-type": "application/zip"},
    )
    return f"sha256:{digest.hexdigest()}"
