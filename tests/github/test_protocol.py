"""The clients against the local server, and that server against GitHub's own client."""

import json
import os
import random
import subprocess
import time
from pathlib import Path

import pytest

from evalkit.github.artifact_service import upload_artifact
from evalkit.github.names import artifact_name, is_whole_run
from evalkit.github.rest import GitHub
from evalkit.github.stored import download_run
from evalkit.github.transport import GitHubError
from evalkit.runs.records import Shard
from tests.support.github.projects import members, zipped

OFFICIAL_CLIENT = Path(__file__).with_name("official_client")


@pytest.fixture
def github(hub):
    return GitHub(hub.repository, hub.token, hub.api_url)


@pytest.fixture
def upload(hub, monkeypatch, tmp_path):
    for name, value in hub.runtime_variables(hub.add_run()).items():
        monkeypatch.setenv(name, value)

    def send(name, files, replace=False):
        (archive := tmp_path / "upload.zip").write_bytes(zipped(files))
        return hub.artifacts[upload_artifact(archive, name, replace=replace)]

    return send


def test_githubs_own_client_works_with_the_server_and_sends_what_ours_does(hub, upload, tool, tmp_path):
    tool(OFFICIAL_CLIENT / "node_modules")
    large = random.Random(1).randbytes(9 * 1024 * 1024)  # two blocks
    upload("ours", {"large.bin": large})
    ours = [*hub.results.requests, *hub.storage.requests]
    hub.results.requests.clear()
    hub.storage.requests.clear()
    env = {**os.environ, "GITHUB_SERVER_URL": "http://github.localhost", "GITHUB_WORKSPACE": str(tmp_path)}
    command = [tool("node"), OFFICIAL_CLIENT / "round_trip.js"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr

    seen = json.loads((tmp_path / "seen.json").read_text())
    assert members(hub.artifacts[seen["id"]]) == {"note.txt": seen["note"].encode()}
    assert (seen["names"], seen["mismatches"]) == (["ours", "theirs"], [False, False])
    assert "409" in seen["repeated"]
    assert (tmp_path / "ours/large.bin").read_bytes() == large

    def shape(request):
        if request.method == "PUT":
            return sorted(request.query), request.headers["x-ms-blob-content-type"]
        return (
            request.path,
            {key: type(value) for key, value in request.json.items()},
            request.json.get("version"),
        )

    theirs = [shape(r) for r in (*hub.results.requests, *hub.storage.requests) if r.method != "GET"]
    assert [shape(request) for request in ours if shape(request) not in theirs] == []


@pytest.mark.parametrize("camel_case", [False, True])
def test_replacing_an_earlier_jobs_artifact(hub, upload, monkeypatch, camel_case):
    hub.artifact_service.camel_case = camel_case
    first = upload("evalkit", {"a": "1"})
    for name, value in hub.runtime_variables(first.run).items():
        monkeypatch.setenv(name, value)
    second = upload("evalkit", {"a": "2"}, replace=True)
    assert (list(hub.artifacts.values()), members(second)) == ([second], {"a": b"2"})


def test_an_upload_outlasts_a_hiccup_and_its_errors_hold_no_signature(hub, upload):
    hub.storage.fail("PUT", 503, times=1)
    assert members(upload("evalkit", {"a": "1"})) == {"a": b"1"}
    hub.storage.fail("PUT", 403)
    with pytest.raises(GitHubError, match="gave 403") as raised:
        upload("other", {"a": "1"})
    assert "sig" not in str(raised.value)


def test_a_runtime_token_of_another_kind(upload, monkeypatch):
    monkeypatch.setenv("ACTIONS_RUNTIME_TOKEN", "not.a-jwt")
    with pytest.raises(GitHubError, match="which job"):
        upload("evalkit", {})


def test_paging_downloading_and_dispatching(hub, github, tmp_path):
    made = [hub.add_artifact("evalkit", b"%d" % number) for number in range(230)]
    listed = sorted(github.artifacts(name="evalkit"), key=lambda artifact: artifact.id)
    assert ([artifact.id for artifact in listed], len(hub.api.requests)) == ([a.id for a in made], 3)
    github.download_artifact(listed[7], tmp_path / "seven")
    assert (tmp_path / "seven").read_bytes() == b"7"
    made[8].expired = True
    assert download_run(github, listed[8]) is None
    github.dispatch("evals.yml", github.repository().default_branch)
    assert hub.dispatches == [("evals.yml", "main")]


@pytest.mark.parametrize(
    ("status", "headers"),
    [(502, {}), (429, {"Retry-After": "0"}), (403, {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"})],
)
def test_what_passes_is_retried(hub, github, status, headers):
    hub.api.fail("GET", status, headers=headers, times=1)
    assert (github.repository().full_name, len(hub.api.requests)) == (hub.repository, 2)


def test_a_rate_limit_that_names_no_time_is_given_a_minute(hub, github, monkeypatch):
    monkeypatch.setattr(time, "sleep", (pauses := []).append)
    hub.api.fail("GET", 403, "You have exceeded a secondary rate limit", times=1)
    assert (github.repository().full_name, pauses) == (hub.repository, [60])


def test_a_long_rate_limit_is_not_waited_for_or_called_a_permission(hub, github):
    reset = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": str(int(time.time()) + 1800)}
    hub.api.fail("GET", 403, "API rate limit exceeded", reset)
    with pytest.raises(GitHubError, match=r"rate limit: try again in 31 min\.$"):
        github.repository()


def test_a_comment_that_may_have_been_made_is_not_sent_again(hub, github):
    hub.api.fail("POST", 502)
    with pytest.raises(GitHubError, match="502"):
        github.add_comment(1, "Once.")
    assert len(hub.api.requests) == 1


def test_an_answer_of_another_shape(hub, github):
    hub.api.fail("GET", 200)
    with pytest.raises(GitHubError, match="unexpected answer"):
        list(github.runs())


def test_names():
    assert artifact_name('a/b: "c"') == "evalkit-a_b_c_"
    names = (artifact_name(""), artifact_name("web"), artifact_name("web", Shard(1, 2)), "evalkits")
    assert list(map(is_whole_run, names)) == [True, True, False, False]
