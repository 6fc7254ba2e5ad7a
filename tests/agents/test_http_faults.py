import gzip
import itertools
import threading
import time

import pytest

from tests.agents.kinds import NO_LIMIT_ON_FAILURES, by_row, everything_written, rows_named, run_measured
from tests.support.model_server import ModelServer, Reply
from tests.support.project import read_jsonl

MIB = b"x" * 2**20


def by_input(replies):
    return ModelServer(lambda request: replies[request.body["input"]])


def test_a_fault_fails_its_own_sample_with_the_cause(project):
    faults = {
        "answered 422": Reply("Bad field", status=422),
        "answered 403": Reply(status=403),
        "no body": Reply(raw=b""),
        "returned nothing": Reply(raw=b"null"),
        "more than 100 levels": Reply(raw=b"[" * 10_000 + b"]" * 10_000),
        "not text in utf-8": Reply(raw=b"\xff\xfe"),
        "not one whole JSON value": Reply(raw=b'{"output": "cut o'),
        "stream of events": Reply(raw=b"data: Hi\n\n", headers={"Content-Type": "text/event-stream"}),
        "Put the final address": Reply(status=302, headers={"Location": "/login"}),
        "answered 307": Reply(status=307, headers={"Location": "/v1"}),
    }
    with by_input({**faults, "neighbour": "Hi"}) as server:
        project.suite({"http": {"url": server.url}}, rows_named(*faults, "neighbour"), samples=1)
        samples = by_row(project.run())
    for cause in faults:
        assert samples[cause]["status"] == "failed"
        assert cause in samples[cause]["error"]
    assert samples["neighbour"]["status"] == "passed"


def test_the_timeout_covers_a_reply_that_hangs_or_trickles(project):
    over = threading.Event()

    def script(request):
        if request.body["input"] == "hangs":
            over.wait(60)
        return Reply(raw=(b"." for _ in itertools.takewhile(lambda _: not over.wait(0.05), range(1200))))

    with ModelServer(script) as server:
        project.suite({"http": {"url": server.url}, "timeout": 2}, rows_named("hangs", "trickles"), samples=1)
        samples = by_row(project.run())
        over.set()
    assert [sample["error"] for sample in samples.values()] == ["The request timed out after 2 s."] * 2


def test_429_5xx_and_a_broken_connection_are_retried(project):
    times = []
    replies = [
        Reply(status=429, headers={"Retry-After": "1"}),
        Reply(status=503),
        Reply(raw=[b"half"], headers={"Content-Length": "100"}),
        "Hi",
    ]
    with ModelServer(lambda _: times.append(time.monotonic()) or replies) as server:
        project.suite({"http": {"url": server.url}}, samples=1)
        finished = project.run()
    assert (finished.code, finished.suite["calls"]["agent"]) == (0, 4)
    assert times[1] - times[0] >= 1


def test_an_endpoint_that_stays_down_gives_no_verdict(project):
    with ModelServer(Reply("Overloaded", status=503, headers={"Retry-After": "0"})) as server:
        project.suite({"http": {"url": server.url}}, **NO_LIMIT_ON_FAILURES)
        finished = project.run()
    assert (finished.code, by_row(finished)["a"]["status"]) == (2, "errored")
    assert "Overloaded" in finished.output


def test_a_long_retry_after_stops_the_run_with_reports(project):
    with ModelServer(Reply(status=429, headers={"Retry-After": "80000"})) as server:
        project.suite({"http": {"url": server.url}})
        finished = project.run()
    assert (finished.code, finished.summary["verdict"]) == (2, "error")


def test_401_stops_after_a_few_calls_names_the_variable_and_leaks_nothing(project):
    key = project.env["ACCESS"] = "open-sesame-0123456789"
    with ModelServer(lambda r: Reply("x" * 455 + r.headers["authorization"], status=401)) as server:
        http = {"url": server.url + "?key=${ACCESS}", "headers": {"Authorization": "Bearer ${ACCESS}"}}
        project.suite({"http": http}, rows_named(*map(str, range(50))), concurrency=2)
        finished = project.run("--verbose")
    assert finished.code == 2
    assert "Check ACCESS." in finished.output
    assert len(server.requests) < 10
    assert key[:9] not in everything_written(finished)


def test_a_redirect_is_followed_only_within_the_endpoints_origin(project):
    with ModelServer("Elsewhere") as other:

        def script(request):
            target = "/v1/" if request.body["input"] == "near" else other.url
            return "Hi" if request.path == "/v1/" else Reply(status=307, headers={"Location": target})

        with ModelServer(script) as server:
            project.suite({"http": {"url": server.url, "headers": {"x-key": "k"}}}, rows_named("near", "far"))
            samples = by_row(project.run("--samples", "1"))
    assert samples["near"]["response"]["output"] == "Hi"
    assert f"a redirect to {other.url}" in samples["far"]["error"]
    assert other.requests == []


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_a_gigabyte_is_refused_without_being_held(project, encoding):
    body = itertools.repeat(MIB, 1024) if encoding == "identity" else gzip.compress(MIB * 8) * 128
    with by_input({"flood": Reply(raw=body, headers={"Content-Encoding": encoding}), "ok": "Hi"}) as server:
        project.suite({"http": {"url": server.url}}, rows_named("flood", "ok"), **NO_LIMIT_ON_FAILURES)
        assert run_measured(project) < 250
    samples = {sample["row"]: sample for sample in read_jsonl(project.root / "measured/samples.jsonl")}
    assert "limit of 16 MiB" in samples["flood"]["error"]
    assert samples["ok"]["status"] == "passed"


def test_https_to_a_plain_server_stops_at_once(project):
    with ModelServer("Hi") as server:
        project.suite({"http": {"url": server.url.replace("http:", "https:")}})
        finished = project.run()
    assert finished.code == 2
    assert "No secure connection" in finished.output
