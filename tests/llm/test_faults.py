"""A judge that misbehaves. `Retry-After: 0` uses up the retries without the minute's wait."""

import gzip
import itertools
import threading
import time

import pytest

from evalkit.errors import StopRun, Undecided
from evalkit.llm.limiter import FIRST_CALLS
from tests.support.model_server import ModelServer, Reply, verdict

pytestmark = pytest.mark.xdist_group("litellm")

JUDGE = {"judge": "Names the capital."}
DOWN = Reply(status=503, headers={"Retry-After": "0"})


def answers(count):
    return [f"Answer {number}." for number in range(count)]


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        ("{}", 'no JSON object with a "score". Its last reply: {}'),
        ('{"score": null}', 'its "score" is null'),
        ("Looks right to me", "Its last reply: Looks right to me"),
        (Reply(None), r"Its last reply: \(empty\)"),
        (Reply(verdict(10), finish_reason="length"), "cut off by the token limit"),
    ],
)
def test_an_unusable_reply_is_asked_for_three_times(bench, server, reply, said):
    server.script = reply
    with pytest.raises(Undecided, match=said):
        bench.check(JUDGE)
    assert bench.spend.judge_calls == len(server.requests) == 3


def test_passing_faults_are_retried_and_counted(bench, server):
    server.script = ["Hmm", Reply(status=500), DOWN, verdict(9)]
    assert bench.check(JUDGE).score == 0.9
    assert bench.spend.judge_calls == len(server.requests) == 4


@pytest.mark.parametrize("body", [b"", b"<html>Sign in</html>", b"[]", b'{"choices": []}', b"[" * 100_000])
def test_a_reply_that_is_no_models(bench, server, body):
    server.script = Reply(raw=body)
    with pytest.raises(Undecided, match="not a model's"):
        bench.check(JUDGE)


def test_an_endless_reply_is_cut_short(bench, server):
    server.script = Reply(raw=itertools.repeat(b"x" * 65_536))
    with pytest.raises(Undecided, match="larger than the limit of 2 MiB"):
        bench.check(JUDGE)


def test_the_limit_is_on_the_unpacked_reply(bench, server):
    server.script = Reply(raw=gzip.compress(b" " * 20_000_000), headers={"Content-Encoding": "gzip"})
    with pytest.raises(Undecided, match="larger than the limit"):
        bench.check(JUDGE)


def test_a_hanging_call_is_made_again(bench, server):
    bench.check(JUDGE)
    released = threading.Event()
    server.script = lambda request: (request.number == 1 and released.wait(), verdict(9))[1]
    bench.configure(judge=server.spec(params={"timeout": 1}))
    assert bench.check(JUDGE).passed
    released.set()
    assert len(server.requests) >= 3


@pytest.mark.parametrize("refusal", [Reply(status=400), Reply(status=422), Reply("No response_format.", 500)])
def test_a_server_without_structured_output(bench, server, refusal):
    server.script = lambda request: refusal if "response_format" in request.body else verdict(9)
    assert all(bench.check(JUDGE, answer).passed for answer in answers(3))
    assert ["response_format" in request.body for request in server.requests] == [True, False, False, False]


def test_one_rejected_request_neither_stops_the_run_nor_turns_structured_output_off(bench, server):
    server.script = lambda request: Reply("Too long.", 400) if "Answer 0" in request.text else verdict(9)
    with pytest.raises(Undecided, match=r"HTTP 400.*Too long"):
        bench.check(JUDGE, "Answer 0")
    assert bench.check(JUDGE).passed
    assert "response_format" in server.requests[-1].body


def test_a_judge_that_is_down_for_some_answers_still_grades_the_others(bench, server):
    server.script = lambda request: (
        verdict(9) if "Answer 8" in request.text or "Answer 9" in request.text else DOWN
    )
    outcomes = bench.check_all(JUDGE, answers(10))
    assert [type(outcome) is Undecided for outcome in outcomes] == [True] * 8 + [False] * 2
    assert "HTTP 503" in str(outcomes[0])


def test_a_judge_that_is_down_for_all_stops_the_run(bench, server):
    server.script = DOWN
    outcomes = bench.check_all(JUDGE, answers(1000))
    assert sum(isinstance(outcome, StopRun) for outcome in outcomes) > 950
    assert len(server.requests) < 500


def test_a_short_retry_after_holds_back_every_call(bench, server):
    arrivals = []

    def script(request):
        arrivals.append(time.monotonic())
        return Reply(status=429, headers={"Retry-After": "1"}) if request.number == 0 else verdict(9)

    server.script = script
    bench.configure(judge=server.spec(concurrency=1))
    assert all(outcome.passed for outcome in bench.check_all(JUDGE, answers(3)))
    assert arrivals[1] - arrivals[0] >= 1


def test_a_long_retry_after_stops_the_run(bench, server):
    server.script = Reply(status=429, headers={"Retry-After": "80000"})
    outcomes = bench.check_all(JUDGE, answers(50))
    assert all(isinstance(outcome, StopRun) and "80,000 s" in str(outcome) for outcome in outcomes)
    assert len(server.requests) <= FIRST_CALLS


def test_a_refused_key_stops_the_run_and_is_named_but_not_shown(bench, server, monkeypatch):
    monkeypatch.setenv("GRADER_LOGIN", "sesame-0123456789")
    server.script = lambda request: Reply("x" * 350 + request.headers["authorization"], 401)
    bench.configure(judge=server.spec(api_key_env="GRADER_LOGIN"))
    outcomes = bench.check_all(JUDGE, answers(50))
    assert all(isinstance(outcome, StopRun) for outcome in outcomes)
    assert "Check the key in GRADER_LOGIN" in str(outcomes[0])
    assert "sesame" not in str(outcomes[0])
    assert len(server.requests) <= FIRST_CALLS
    assert server.requests[0].headers["authorization"] == "Bearer sesame-0123456789"


@pytest.mark.parametrize("reply", [Reply("No such model.", 404), Reply("insufficient_quota", 429)])
def test_a_lasting_denial_stops_the_run(bench, server, reply):
    server.script = reply
    assert isinstance(bench.check_all(JUDGE, answers(50))[-1], StopRun)
    assert len(server.requests) < 10


def test_a_name_without_a_provider(bench, server):
    bench.configure(judge=server.spec("stand-in"))
    with pytest.raises(StopRun, match="openai/stand-in with api_base"):
        bench.check(JUDGE)
    assert bench.spend.judge_calls == 0


def test_a_server_that_is_not_there_is_unavailable(bench):
    with ModelServer() as gone:
        arguments = {**gone.spec(), "api_key": "none", "messages": [{"role": "user", "content": "Hi"}]}
    answer = bench.run(bench.models.gateway.send("acompletion", arguments, 30, 1000))
    assert answer.trouble == "unavailable"
    assert "connection failed" in answer.error


def test_concurrency_opens_wide_after_the_first_answer(bench, server):
    together = threading.Barrier(16, timeout=60)
    server.script = lambda request: (request.number >= FIRST_CALLS and together.wait(), verdict(9))[1]
    assert all(outcome.passed for outcome in bench.check_all(JUDGE, answers(FIRST_CALLS + 16)))


def test_a_set_concurrency_is_kept(bench, server):
    server.delay = 0.02
    bench.configure(judge=server.spec(concurrency=2))
    bench.check_all(JUDGE, answers(12))
    assert server.most_in_flight <= 2


def test_concurrency_falls_to_what_the_provider_takes(bench, server):
    slots = threading.Semaphore(3)

    def script(request):
        if not slots.acquire(blocking=False):
            return Reply(status=429, headers={"Retry-After": "0.05"})
        time.sleep(0.02)
        slots.release()
        return verdict(9)

    server.script = script
    assert all(outcome.passed for outcome in bench.check_all(JUDGE, answers(60)))
    assert len(server.requests) < 200


def test_cost_goes_into_the_spend(bench, server):
    usage = {"prompt_tokens": 1000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 400}}
    server.script = Reply(verdict(9), usage=usage, model="renamed")
    bench.configure(prices={"openai/stand-in": {"input": 10, "output": 100, "cache_read": 1}})
    bench.check(JUDGE)
    assert (bench.spend.judge_usd, bench.spend.judge_unpriced) == (pytest.approx(0.0164), False)
    server.script = Reply(verdict(9), usage=None)
    bench.check(JUDGE)
    assert bench.spend.judge_unpriced
