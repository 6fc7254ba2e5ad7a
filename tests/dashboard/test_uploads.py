"""What the server does with a zip."""

import os
import re
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
import pytest

from evalkit.limits import MIB
from tests.support.dashboard import local_run, new_key, serving, simulated, stored_bytes, zipped

pytestmark = pytest.mark.xdist_group("uploads")


def replacing(pattern, replacement):
    return lambda content: re.sub(pattern.encode(), replacement.encode(), content, count=1)


def test_a_run_sent_several_times_at_once_is_stored_once(team, tmp_path):
    content = zipped(simulated(tmp_path / "twice"))
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: team.upload(content, team.keys["upload"]), range(4)))
    assert sorted(reply.status_code for reply in replies) == [200, 200, 200, 201]
    assert team.run_names(team.keys["read"]).count("twice") == 1


def test_a_stored_verdict_cannot_be_overwritten(team, tmp_path):
    team.upload(zipped(simulated(tmp_path / "a" / "settled", chance=lambda row: 0)), team.keys["upload"])
    assert (
        team.upload(zipped(simulated(tmp_path / "b" / "settled")), team.keys["upload"]).json()["stored"]
        is False
    )
    assert team.json("/api/runs", team.keys["read"], search="settled")["runs"][0]["verdict"] == "fail"


def test_a_resumed_run_replaces_its_stopped_self(team, tmp_path):
    folder = simulated(tmp_path / "resumed")
    for changes, partial in ({"run.json": replacing("complete", "stopped")}, "stopped"), ({}, None):
        assert team.upload(zipped(folder, changes), team.keys["upload"]).status_code == 201
        (run,) = team.json("/api/runs", team.keys["read"], search="resumed")["runs"]
        assert run["partial"] == partial


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"run.json": None}, "has no run.json"),
        ({"summary.json": None}, "summary.json"),
        ({"summary.json": replacing('"pass"', '"<b>great</b>"')}, "verdict"),
        ({"summary.json": replacing('"refund-0"', '"unheard-of"')}, "rows that the run has not"),
        ({"summary.json": replacing('"passed": 3', '"passed": 3' + "0" * 18)}, "cannot give"),
        ({"summary.json": replacing('"name": "support"', '"name": "other"')}, "not of the same run"),
        ({"samples.jsonl": lambda content: content[:-30]}, "samples.jsonl:9"),
        ({"rows.jsonl": b"\xff\n"}, "rows.jsonl:1"),
        ({"run.json": replacing('"format": 1', '"format": 99')}, "Upgrade evalkit"),
        ({"run.json": replacing('"id": "damaged"', '"id": "../up"')}, "not the id of a run"),
        ({"run.json": replacing('"created": "', '"created": "soon')}, "not a time"),
        ({"run.json": replacing("complete", "running")}, "has not finished"),
    ],
)
def test_a_damaged_run_is_refused_with_the_cause(team, tmp_path, changes, cause):
    reply = team.upload(zipped(simulated(tmp_path / "damaged"), changes), team.keys["upload"])
    assert reply.status_code == 422
    assert cause in reply.json()["error"]
    assert str(team.project.root) not in reply.text
    assert "damaged" not in team.run_names(team.keys["read"])


def test_what_is_not_a_zip_is_refused(team):
    assert "cannot be unzipped" in team.upload(b"hello", team.keys["upload"]).json()["error"]


@pytest.mark.parametrize("as_sent", [bytes, lambda content: iter([content])], ids=["declared", "chunked"])
def test_a_body_over_the_limit_is_refused(team, as_sent):
    reply = team.upload(as_sent(os.urandom(2 * MIB + 1)), team.keys["upload"])
    assert (reply.status_code, "2 MiB" in reply.text) == (413, True)


def test_a_zip_that_says_it_is_huge_is_not_unzipped(team, tmp_path):
    with zipfile.ZipFile(tmp_path / "huge.zip", "w") as archive:
        archive.writestr("run.json", "{}")
        archive.filelist[0].file_size = 1025 * MIB
    reply = team.upload((tmp_path / "huge.zip").read_bytes(), team.keys["upload"])
    assert "more than 1,024 MiB" in reply.json()["error"]


def test_only_the_records_are_kept(team, tmp_path):
    planted = dict.fromkeys(
        ["report.html", "comment.md", "agent.log", "../outside"], b"<script>planted</script>"
    )
    assert (
        team.upload(zipped(simulated(tmp_path / "extras"), planted), team.keys["upload"]).status_code == 201
    )
    assert b"planted" not in stored_bytes(team.project)
    report = team.get("/api/runs/extras/report", team.keys["read"])
    assert report.headers["content-type"].startswith("text/plain")
    assert "refund-0" in report.text


def test_an_upload_outlives_the_local_folder_of_the_same_run(project, dashboard):
    folder = local_run(project, "both")
    assert dashboard.run_names() == ["both"]
    dashboard.upload(zipped(folder), new_key(project, "upload")).raise_for_status()
    folder.rename(project.root / "elsewhere")
    assert dashboard.run_names() == ["both"]
    assert "refund-0" in dashboard.get("/api/runs/both/report").text


def test_a_server_killed_mid_upload_has_lost_no_acknowledged_run(project, tmp_path):
    key = new_key(project, "upload")
    waiting = {f"run-{n}": zipped(simulated(tmp_path / f"run-{n}", rows=40)) for n in range(45)}
    everything, acknowledged = sorted(waiting), set()

    def send(server, name):
        with suppress(httpx.TransportError):
            server.upload(waiting[name], key).raise_for_status()
            acknowledged.add(name)

    def stall(server, killed):
        def half():
            yield waiting["run-0"][:500]
            killed.wait()

        with suppress(httpx.TransportError):
            server.upload(half(), key)

    for delay in 0, 0.004, 0.011:  # so that the kill lands in different steps
        killed, target = threading.Event(), min(len(acknowledged) + 4, len(waiting))
        with serving(project) as server, ThreadPoolExecutor(4) as pool:
            assert acknowledged <= set(server.run_names())
            jobs = [pool.submit(stall, server, killed)]
            jobs += [pool.submit(send, server, name) for name in waiting.keys() - acknowledged]
            while len(acknowledged) < target and not all(job.done() for job in jobs[1:]):
                time.sleep(0.001)
            time.sleep(delay)
            server.process.kill()
            killed.set()
            for job in jobs:
                job.result()
    with serving(project) as server:
        assert len(acknowledged) >= 12
        assert acknowledged <= set(server.run_names())
        for name in server.run_names():
            assert server.get(f"/api/runs/{name}/report").text.count('"purpose":"planned"') == 120
        for name in waiting:
            send(server, name)
        assert sorted(server.run_names()) == everything
        assert server.json("/api/suites/1")["never_failed"][0]["runs"] == len(everything)
