import pytest

from evalkit.errors import Undecided
from evalkit.llm.cache import Cache
from tests.support.model_server import Reply

pytestmark = pytest.mark.xdist_group("litellm")

SIMILAR = {"similar": "reference"}
ANSWERS = [f"Answer {number}." for number in range(150)]


@pytest.mark.parametrize(("vector", "score"), [([8, 6], 0.8), ([3, 0], 1), ([0, 1], 0), ([-1, 0], 0)])
def test_the_cosine_is_clamped(bench, server, vector, score):
    server.embed = lambda text: [2, 0] if text == "reference" else vector
    finding = bench.check({**SIMILAR, "threshold": 0.8})
    assert (finding.score, finding.passed) == (score, score >= 0.8)


@pytest.mark.parametrize("vector", [[0, 0], [], [1, 2, 3], [float("nan"), 1]], ids=str)
def test_a_vector_that_cannot_be_compared_is_undecided(bench, server, vector):
    server.embed = lambda text: [2, 0] if text == "reference" else vector
    with pytest.raises(Undecided):
        bench.check(SIMILAR)


def test_an_empty_answer_fails_without_a_call(bench, server):
    assert (bench.check(SIMILAR, " ").score, server.requests) == (0, [])


def test_texts_are_batched_and_each_is_sent_once(bench, server):
    outcomes = bench.check_all({"similar": "Answer 7."}, ANSWERS)
    assert outcomes[7].score == 1 > outcomes[8].score
    assert sorted(text for request in server.requests for text in request.body["input"]) == sorted(ANSWERS)
    assert bench.spend.judge_calls == len(server.requests) == 2


def test_one_rejected_text_does_not_cost_its_batch(bench, server):
    server.script = lambda request: Reply(status=400 if "Answer 3." in request.body["input"] else 200)
    outcomes = bench.check_all(SIMILAR, ANSWERS[:10])
    assert [isinstance(outcome, Undecided) for outcome in outcomes] == [n == 3 for n in range(10)]


def test_vectors_are_cached_whatever_the_samples_index(bench, server, tmp_path):
    for index, answer in enumerate(["Paris.", "Paris.", "Lyon."]):
        bench.configure(Cache(root=tmp_path, inherited=(), run_file=None, read=True, scores_only=False))
        bench.check(SIMILAR, answer, index)
    assert [request.body["input"] for request in server.requests] == [["Paris.", "reference"], ["Lyon."]]
