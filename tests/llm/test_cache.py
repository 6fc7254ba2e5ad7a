import pytest

from evalkit.errors import Undecided
from evalkit.llm.cache import MAX_GENERATION_BYTES, Cache, Entry
from evalkit.llm.journal import Journal
from tests.support.model_server import verdict

pytestmark = pytest.mark.xdist_group("litellm")

JUDGE = {"judge": "Names the capital."}


def cache(root, run_file=None, inherited=(), read=True, scores_only=False):
    root.mkdir(exist_ok=True)
    return Cache(root=root, inherited=inherited, run_file=run_file, read=read, scores_only=scores_only)


def everything_stored(root):
    return b"".join(path.read_bytes() for path in root.rglob("*.jsonl"))


def test_a_verdict_is_one_draw_of_one_request(bench, server, tmp_path):
    def calls(entry=JUDGE, answer="Paris.", judge=None, **options):
        before = len(server.requests)
        bench.configure(cache(tmp_path), judge=server.spec(**judge or {}))
        assert bench.check(entry, answer, **options).reasoning == "Because."
        return len(server.requests) - before

    assert [calls(), calls(), calls({**JUDGE, "threshold": 0.2}), calls(judge={"concurrency": 3})] == [
        1,
        0,
        0,
        0,
    ]
    assert (
        calls(index=1) == calls(answer="Lyon.") == calls({"judge": "Is short."}) == calls(expected="x") == 1
    )
    assert calls(judge={"model": "openai/other"}) == calls(judge={"params": {"seed": 1}}) == 1
    assert bench.spend.judge_calls == len(server.requests)


def test_an_unusable_reply_is_not_kept(bench, server, tmp_path):
    server.script = ["{}", "{}", "{}", verdict(9)]
    bench.configure(cache(tmp_path))
    with pytest.raises(Undecided):
        bench.check(JUDGE)
    assert not everything_stored(tmp_path)
    assert bench.check(JUDGE).passed


def test_identical_requests_in_flight_are_made_once(bench, server):
    assert all(outcome.passed for outcome in bench.check_all(JUDGE, ["Paris."] * 20))
    assert bench.spend.judge_calls == len(server.requests) == 1


def test_verdicts_are_handed_on_and_the_baselines_come_first(bench, server, tmp_path):
    first, second = tmp_path / "first.jsonl", tmp_path / "second.jsonl"
    server.script = [verdict(9), verdict(2)]
    bench.configure(cache(tmp_path / "main", first))
    bench.check(JUDGE)
    bench.configure(cache(tmp_path / "branch", inherited=[first], read=False))
    assert bench.check(JUDGE).score == 0.2
    bench.configure(cache(tmp_path / "branch", second, [tmp_path / "absent.jsonl", first]))
    assert bench.check(JUDGE).score == bench.check(JUDGE).score == 0.9
    assert second.read_bytes() == first.read_bytes()


def test_no_secret_and_no_answer_is_stored(bench, server, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "sesame-0123456789")
    server.script = verdict(1, "It leaked sesame-0123456789.")
    bench.configure(cache(tmp_path, tmp_path / "run.jsonl"))
    bench.check(JUDGE, "Take sesame-0123456789")
    assert "sesame-0123456789" in server.requests[0].text
    assert b"It leaked ***." in everything_stored(tmp_path)
    assert b"sesame" not in everything_stored(tmp_path)
    assert b"Take" not in everything_stored(tmp_path)


def test_scores_only_keeps_scores_alone(bench, server, tmp_path):
    full = tmp_path / "full.log"
    bench.configure(cache(tmp_path / "main", full))
    bench.check(JUDGE)
    for _ in range(2):
        bench.configure(
            cache(tmp_path / "branch", tmp_path / "branch" / "run.jsonl", [full], scores_only=True)
        )
        assert all(bench.check(*case).passed for case in [(JUDGE,), (JUDGE, "New."), ({"similar": "Paris"},)])
    assert len(server.requests) == 3
    assert b"content" not in everything_stored(tmp_path / "branch")


@pytest.mark.parametrize("value", ["85", '"A"', "null", "[1]", "1.0"], ids=str)
def test_an_entry_that_no_reply_could_give_is_ignored(bench, server, tmp_path, value):
    stored = tmp_path / "run.jsonl"
    bench.configure(cache(tmp_path / "main", stored))
    bench.check(JUDGE)
    stored.write_text(stored.read_text().replace('"value":1.0', f'"value":{value}'))
    bench.configure(cache(tmp_path / "branch", inherited=[stored]))
    assert bench.check(JUDGE).score == 1
    assert len(server.requests) == (1 if value == "1.0" else 2)


def test_damage_costs_only_the_damaged_lines(tmp_path):
    first = cache(tmp_path)
    first.put(Entry("before", 0.5))
    with (tmp_path / ".evalkit" / "cache.jsonl").open("ab") as file:
        file.write(b"\xff\x00\n" + b"[" * 3_000_000 + b'\n{"key":"torn","val')
    first.close()
    second = cache(tmp_path)
    second.put(Entry("after", 0.6))
    second.close()
    third = cache(tmp_path)
    assert [third.get(key) for key in ("before", "torn", "after")] == [
        Entry("before", 0.5),
        None,
        Entry("after", 0.6),
    ]
    third.close()


def test_runs_that_write_at_once_lose_nothing(tmp_path):
    runs = [cache(tmp_path), cache(tmp_path)]
    entries = [Entry(f"key-{number}", number / 100, "é" * number) for number in range(100)]
    for number, entry in enumerate(entries):
        runs[number % 2].put(entry)
        assert runs[number % 2].get(entry.key) == entry
    runs.append(cache(tmp_path))
    assert [runs[-1].get(entry.key) for entry in entries] == entries
    for run in runs:
        run.close()


def test_a_cache_that_cannot_be_written_is_no_error(bench, tmp_path):
    (tmp_path / ".evalkit").write_text("a file in the folder's place")
    bench.configure(cache(tmp_path, tmp_path / "absent" / "cache.jsonl"))
    assert bench.check(JUDGE).passed


def test_a_full_journal_takes_no_more(tmp_path):
    journal = Journal(tmp_path / "journal", max_bytes=30)
    for key in "abc":
        journal.append(key, b'{"key":"%s"}\n' % key.encode())
    assert [bool(journal.get(key)) for key in "abc"] == [True, True, False]
    journal.close()


def test_what_goes_unused_for_a_generation_is_dropped(tmp_path):
    def after_filling_up():
        with (tmp_path / ".evalkit" / "cache.jsonl").open("ab") as file:
            file.truncate(MAX_GENERATION_BYTES)
        return cache(tmp_path)

    run = cache(tmp_path)
    run.put(Entry("used", 0.1))
    run.put(Entry("unused", 0.2))
    run.close()
    run = after_filling_up()
    assert run.get("used")
    run.close()
    run = after_filling_up()
    assert (run.get("used"), run.get("unused")) == (Entry("used", 0.1), None)
    run.close()


def test_nothing_is_opened_before_the_first_look_up(tmp_path):
    unused = cache(tmp_path, tmp_path / "run.jsonl")
    assert unused.is_empty()
    unused.close()
    assert not list(tmp_path.iterdir())
