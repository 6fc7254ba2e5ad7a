"""What a Python agent is given, and how it is found."""

import os
import subprocess
import sys

import pytest

from tests.support.project import numbered_rows


def outputs(finished):
    assert finished.code == 0, finished.output
    return [sample["response"]["output"] for sample in finished.samples]


@pytest.mark.parametrize(
    "source",
    [
        "def answer(text):\n    return text.upper()",
        "import asyncio\nasync def answer(text):\n    await asyncio.sleep(0)\n    return text.upper()",
        "async def inner(text):\n    return text.upper()\nanswer = lambda text: inner(text)",
        "class Bot:\n    async def __call__(self, text):\n        return text.upper()\nanswer = Bot()",
        "import asyncio\nasync def up(text):\n    return text.upper()\ndef answer(text):\n"
        "    return asyncio.run(up(text))",
        "import asyncio\nasync def up(text):\n    return text.upper()\ndef answer(text):\n"
        "    return asyncio.get_event_loop().run_until_complete(up(text))",
        "answer = str.upper",
    ],
    ids=["sync", "async", "awaitable", "object", "own loop", "thread's loop", "built-in"],
)
def test_any_callable_works(project, source):
    project.suite(source)
    assert outputs(project.run()) == ["HELLO"] * 3


def test_it_gets_the_keywords_that_it_declares(project):
    project.write("evals/note.txt", "x")
    project.suite(
        "def answer(text, *, sample, row, messages, attachments, other='kept'):\n"
        "    return [text, sample, row['team'], messages, attachments, other]",
        [{"input": "hi", "team": "blue", "attachments": ["note.txt"]}],
        samples=2,
    )
    note = str(project.root / "evals/note.txt")
    assert sorted(outputs(project.run())) == [
        ["hi", n, "blue", [{"role": "user", "content": "hi"}], [note], "kept"] for n in (0, 1)
    ]


def test_variants_reach_it_and_default_leaves_its_own(project):
    project.suite(
        "def answer(text, provider=None, model='own'):\n    return f'{provider} {model}'",
        models=["default", "openrouter/acme/big", "small"],
        samples=1,
    )
    assert sorted(outputs(project.run())) == ["None own", "None small", "openrouter acme/big"]
    assert outputs(project.run("--variant", "small")) == ["None small"]


@pytest.mark.parametrize(
    ("parameters", "models"),
    [
        ("text", ["default", "openai/a"]),
        ("text, model=None", ["openai/a", "azure/a"]),
        ("text", ["openai/a"]),
    ],
)
def test_variants_that_it_could_not_tell_apart_are_refused(project, parameters, models):
    project.suite(f"def answer({parameters}):\n    return text", models=models)
    finished = project.run()
    assert finished.code == 2
    assert "provider=None, model=None" in finished.stderr


def test_setup_runs_once_before_any_sample_and_not_on_a_dry_run(project):
    project.suite({"python": "bot.py:answer", "setup": "bot.py:prepare"})
    project.write(
        "evals/bot.py",
        """
        started = []
        async def prepare():
            started.append(1)
            open("prepared", "w").close()
        def answer(text):
            return str(len(started))
        """,
    )
    assert project.run("--dry-run").code == 0
    assert not (project.root / "prepared").exists()
    assert outputs(project.run()) == ["1"] * 3


@pytest.mark.parametrize("entry", ["shop.bot:answer", "../shop/bot.py:answer"])
def test_a_package_s_relative_imports_work(project, entry):
    project.write("shop/__init__.py", "")
    project.write("shop/words.py", "REPLY = 'from the package'")
    project.write("shop/bot.py", "from .words import REPLY\ndef answer(text):\n    return REPLY")
    project.suite({"python": entry}, samples=1)
    assert outputs(project.run()) == ["from the package"]


def test_an_edit_within_the_same_second_is_seen(project):
    project.suite("from words import REPLY\ndef answer(text):\n    return REPLY", samples=1)
    for word in ("one", "two"):
        os.utime(project.write("evals/words.py", f"REPLY = '{word}'"), (1e9, 1e9))
        assert outputs(project.run()) == [word]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def reply(text): ...", "has no 'answer'. It has: reply"),
        ("def answer(text:\n", "SyntaxError"),
        ("import not_installed_anywhere", "--python"),
        ("answer = 4", "cannot be called"),
        ("def answer(): ...", "takes no input"),
        ("def answer(text, client): ...", "needs 'client'"),
        ("import os\nprint('last words')\nos._exit(0)", "last words"),
        ("import sys\nsys.exit(0)", "SystemExit"),
    ],
)
def test_a_bad_entrypoint_is_refused_with_its_cause(project, source, cause):
    project.suite(source)
    for finished in (project.run(), project.evalkit("validate")):
        assert finished.code == 2
        assert finished.stderr.startswith("evals/demo.eval.yaml:3: ")
        assert cause in finished.stderr
        assert "Traceback" not in finished.stderr
    assert not (project.root / "run-1").exists()


def test_no_call_is_made_when_another_suite_is_bad(project):
    project.suite("def answer(text):\n    open('called', 'w').close()\n    return text")
    project.suite({"python": "nowhere.py:answer"}, name="other")
    finished = project.run()
    assert (finished.code, (project.root / "called").exists()) == (2, False)
    assert "There is no file" in finished.stderr


def test_it_runs_in_the_project_s_own_environment(project, monkeypatch):
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / ".venv"], check=True)
    project.suite(
        "import sys, importlib.util\n"
        "def answer(text):\n    return [sys.prefix, bool(importlib.util.find_spec('msgspec'))]",
        samples=1,
    )
    assert outputs(project.run()) == [[str(project.root / ".venv"), False]]
    assert outputs(project.run("--python", sys.executable)) == [[sys.prefix, True]]
    assert "--python" in project.run("--python", "nowhere/python").stderr


@pytest.mark.parametrize("wait", ["time.sleep(0.4)", "await asyncio.sleep(0.4)"])
def test_concurrency_is_reached_and_kept(project, wait):
    project.suite(
        f"""
        import asyncio, time
        {"async " if "await" in wait else ""}def answer(text):
            start = time.time()
            {wait}
            return [start, time.time()]
        """,
        numbered_rows(12),
        samples=1,
        concurrency=6,
    )
    spans = outputs(project.run())
    assert max(sum(start <= moment < end for start, end in spans) for moment, _ in spans) == 6


def test_with_concurrency_one_it_runs_on_the_thread_that_imported_it(project):
    project.suite(
        "import sqlite3\ndb = sqlite3.connect(':memory:')\n"
        "def answer(text):\n    return db.execute('select ?', [text]).fetchone()[0]",
        concurrency=1,
    )
    assert outputs(project.run()) == ["hello"] * 3


def test_samples_are_taken_round_by_round(project):
    project.suite(rows=numbered_rows(3), concurrency=1)
    assert [sample["index"] for sample in project.run().samples] == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_the_agent_never_gets_github_s_tokens(project):
    project.env = {"GITHUB_TOKEN": "ghs_0123456789", "ACTIONS_RUNTIME_TOKEN": "a.b.c12345678", "OTHER": "x"}
    project.suite(
        f"import os\ndef answer(text):\n    return [n for n in {[*project.env]} if n in os.environ]"
    )
    assert outputs(project.run())[0] == ["OTHER"]
