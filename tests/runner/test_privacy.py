"""Secrets are masked everywhere, and --scores-only stores no one's words."""

import os
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit import masking
from evalkit.runs.archive import pack, unpack
from evalkit.runs.log import AgentLog
from evalkit.runs.run import Run
from tests.support.model_server import ModelServer, Reply, verdict
from tests.support.project import all_bytes, numbered_rows

KEY = 'sk-Zq81"x\\Lm0Pv7Tt42Wn'
LEAKY = """
import os, sys
KEY = os.environ["SHOP_API_KEY"]
print("starting with", KEY)
def answer(text):
    print(KEY[:9], end="", flush=True)
    print(KEY[9:])
    if text == "question 0":
        raise RuntimeError("rejected " + KEY)
    if text == "question 1":
        return {"output": {"key": KEY}, "tool_calls": [{"name": "log_in", "arguments": {KEY: KEY}}]}
    return "x" * int(text.split()[1]) * 10 + KEY
"""


def test_a_key_is_in_no_file_and_on_no_console_even_in_part(project):
    project.env = {"SHOP_API_KEY": KEY}

    def judge(request):
        return (
            Reply(f"bad key {KEY}", status=400)
            if "question 3\n" in request.text
            else verdict(2, f"Saw {KEY}.")
        )

    with ModelServer(judge) as server:
        checks = [{"contains": "absent"}, {"judge": "Apt."}]
        project.suite(
            LEAKY, numbered_rows(45), assertions=checks, judge=server.spec(), samples=1, concurrency=1
        )
        finished = project.run("--verbose")
    written = all_bytes(finished.folder) + all_bytes(project.root / ".evalkit") + finished.output.encode()
    assert b"***" in written
    assert [part for part in (b"sk-Zq", b"Tt42Wn") if part in written] == []


def test_assertions_see_the_key_before_it_is_masked(project):
    project.env = {"SHOP_API_KEY": KEY}
    project.suite(LEAKY, numbered_rows(3)[2:], assertions=[{"not_contains": "sk-"}], samples=1)
    (sample,) = project.run().samples
    assert (sample["status"], sample["response"]["output"]) == ("failed", "x" * 20 + "***")


def test_settings_that_only_sound_secret_are_not_masked(project):
    project.env = {"MAX_TOKENS": "4096", "TOKENIZERS_PARALLELISM": "disabled", "KEYBOARD": "question"}
    project.suite(rows=[{"input": "question 4096 disabled"}], samples=1)
    assert project.run().samples[0]["response"]["output"] == "question 4096 disabled"


def test_the_log_masks_a_key_however_it_is_split(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", KEY)
    masking.secrets.cache_clear()
    printed = f"a{KEY}{KEY} b {KEY}".encode()

    @given(st.lists(st.integers(0, len(printed)), max_size=8).map(sorted))
    def check(cuts):
        (path := tmp_path / "log").unlink(missing_ok=True)
        log = AgentLog()
        log.open(path)
        for start, end in zip([0, *cuts], [*cuts, None], strict=True):
            log.write(printed[start:end])
        log.close()
        assert path.read_text() == "a****** b ***"

    check()
    masking.secrets.cache_clear()


TALKATIVE = """
import os
def answer(text):
    print("PRIVATE print")
    if text.endswith("raise"):
        raise ValueError("PRIVATE error")
    calls = [{"name": "look_up", "arguments": {"who": "PRIVATE argument"}, "result": "PRIVATE result"}]
    word = "bad" if text == os.environ.get("BROKEN") else "good"
    return {"output": "PRIVATE " + word, "tool_calls": calls, "context": "PRIVATE context"}
"""
PRIVATE_ROWS = [{"id": f"r{n}", "input": f"PRIVATE {n}", "expected": "PRIVATE good"} for n in (1, 2, "raise")]
PRIVATE_CHECKS = [{"equals": "{{ expected }}"}, {"judge": "Apt."}]


def test_scores_only_stores_no_text_and_still_serves_as_a_baseline(project):
    with ModelServer(verdict(9, "PRIVATE reasoning")) as server:
        project.suite(TALKATIVE, PRIVATE_ROWS, assertions=PRIVATE_CHECKS, judge=server.spec())
        base = project.run("--scores-only", "--verbose")
        project.env = {"BROKEN": "PRIVATE 1"}
        broken = project.run("--scores-only", "--baseline", base.folder)
        project.suite(TALKATIVE, PRIVATE_ROWS, assertions=PRIVATE_CHECKS[:1])
        edited = project.run("--scores-only", "--baseline", base.folder)
    assert broken.suite["regressions"] == ["r1"]
    assert "cannot be re-graded" in edited.output
    for finished in (base, broken, edited):
        assert b"PRIVATE" not in all_bytes(finished.folder) + finished.output.encode()
    assert b"PRIVATE" not in all_bytes(project.root / ".evalkit")


def test_a_full_baseline_s_text_stays_out_of_a_scores_only_run_and_upload(project):
    project.suite(TALKATIVE, PRIVATE_ROWS, assertions=PRIVATE_CHECKS[:1])
    base = project.run()
    assert b"PRIVATE" not in all_bytes(project.run("--scores-only", "--baseline", base.folder).folder)
    full = project.run("--baseline", base.folder)
    pack(Run.open(full.folder), project.root / "sent.zip", scores_only=True)
    with zipfile.ZipFile(project.root / "sent.zip") as sent:
        assert not any(b"PRIVATE" in sent.read(name) for name in sent.namelist())
    assert (
        unpack(project.root / "sent.zip", project.root / "received").summary == Run.open(full.folder).summary
    )


BREAKS = "import os\ndef answer(text):\n    return 'bad' if text == os.environ.get('BROKEN') else 'good'\n"


@pytest.mark.parametrize("word", ["question", "response", "complete", "regressed", "must_pass"])
def test_a_secret_that_is_a_word_of_the_format_changes_no_result(project, word):
    project.env = {"DB_PASSWORD": word}
    project.suite(BREAKS, [{"id": name, "input": name} for name in "ab"], assertions=[{"contains": "good"}])
    base = project.run()
    project.env["BROKEN"] = "b"
    broken = project.run("--baseline", base.folder)
    assert (base.code, broken.code, broken.rows["b"]["status"]) == (0, 1, "regressed")
    assert {sample["response"]["output"] for sample in broken.samples} == {"good", "bad"}


def test_a_secret_in_the_name_of_a_suite_tag_or_accepted_row_changes_no_verdict(project):
    def write(**gate):
        rows = [{"id": "reset-password", "input": "a", "tags": ["password"]}, {"id": "b", "input": "b"}]
        project.suite(BREAKS, rows, "password-bot", assertions=[{"contains": "good"}], gate=gate)

    project.env = {"DB_PASSWORD": "password"}
    write()
    before = project.run()
    write(accept={"reset-password": "It now asks for the password."})
    merged = project.run()
    project.env["BROKEN"] = "a"
    accepted, expired = (project.run("--baseline", base.folder) for base in (before, merged))
    write(must_pass=["password"], min_score=0)
    guarded = project.run()
    assert [run.code for run in (before, merged, accepted, expired, guarded)] == [0, 0, 0, 1, 1]
    assert b"password-bot" not in all_bytes(expired.folder)


def test_a_resumed_answer_still_fails_for_the_key_that_it_leaked(project):
    project.env = {"SHOP_API_KEY": KEY}
    with ModelServer(Reply(status=401)) as server:
        checks = [{"not_contains": "sk-"}, {"judge": "Apt."}]
        project.suite(LEAKY, numbered_rows(9)[2:], assertions=checks, judge=server.spec(), samples=1)
        assert project.run(out="out").code == 2
        server.script = verdict(10)
        resumed = project.run("--resume", out="out")
    assert {sample["status"] for sample in resumed.samples} == {"failed"}


def test_pytest_finds_a_suite_whose_name_holds_a_secret(project):
    project.suite(name="postgres-bot")
    command, env = [sys.executable, "-m", "pytest", "--evals"], {**os.environ, "DB_PASSWORD": "postgres"}
    finished = subprocess.run(command, cwd=project.root, env=env, capture_output=True, text=True)
    assert "1 passed" in finished.stdout, finished.stdout
