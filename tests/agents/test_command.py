import json
import os
import subprocess
import sys

import pytest

from tests.agents.kinds import NO_LIMIT_ON_FAILURES, by_row, command, rows_named


def test_it_gets_the_request_on_stdin_in_the_specs_folder(project):
    text = "Explain {{ 6*7 }} and ${HOME} in 日本語"
    project.write("evals/photo.png", b"png")
    agent = command(
        project, "print(json.dumps({'request': request, 'cwd': os.getcwd(), 'argv': sys.argv[1:]}))"
    )
    agent["command"] += ["$HOME; true", "*"]
    row = {"id": "a", "input": text, "attachments": ["photo.png"], "plan": "pro"}
    project.suite(agent, [row], samples=1, models=["acme/big/v2"])
    output = by_row(project.run())["a"]["response"]["output"]
    photos = [str(project.root / "evals/photo.png")]
    assert output["request"] == {
        "input": text,
        "messages": [{"role": "user", "content": text}],
        "row": {**row, "attachments": photos},
        "attachments": photos,
        "provider": "acme",
        "model": "big/v2",
        "sample": 0,
    }
    assert (output["cwd"], output["argv"]) == (str(project.root / "evals"), ["$HOME; true", "*"])


def test_stdout_is_text_or_json(project):
    outputs = {
        "1.10\n": "1.10",
        "00420": "00420",
        "true\r\n": "true",
        "\n": "",
        "  two\nlines\n\n": "  two\nlines\n",
        "[1] is a footnote": "[1] is a footnote",
        'Use {"a": 1}': 'Use {"a": 1}',
        '"quoted"\n': "quoted",
        '\ufeff{"a": [1]}\n': {"a": [1]},
        '{"output": "mapping", "model": "m"}': "mapping",
        '[{"role": "assistant", "content": "messages"}]': "messages",
    }
    rows = [{"id": str(n), "input": {"say": text}} for n, text in enumerate(outputs)]
    project.suite(command(project, "sys.stdout.buffer.write(text['say'].encode())"), rows, samples=1)
    samples = by_row(project.run())
    assert [samples[row["id"]]["response"]["output"] for row in rows] == list(outputs.values())
    assert all(sample["response"]["seconds"] > 0 for sample in samples.values())


def test_a_large_request_reaches_a_program_that_writes_first_or_never_reads(project):
    project.write("evals/eager.py", "import sys\nprint('x' * 500_000, len(sys.stdin.read()) > 1e6)")
    rows = [{"id": "a", "input": "y" * 1_000_000}]
    project.suite(
        {"command": [sys.executable, "eager.py"]}, rows, "eager", assertions=[{"ends_with": "True"}]
    )
    project.suite({"command": ["echo", "deaf"]}, rows, "deaf", assertions=[{"equals": "deaf"}])
    finished = project.run("--samples", "1")
    assert finished.code == 0, finished.output
    assert "Traceback" not in finished.stderr


def test_a_conversation_arrives_turn_by_turn(project):
    agent = command(project, "print(' / '.join(m['content'] for m in request['messages']))")
    project.suite(agent, [{"id": "a", "turns": ["one", "two"]}], samples=1)
    assert by_row(project.run())["a"]["response"]["output"] == "one / one / two"


def test_exit_status_75_is_retried(project):
    source = """
    if not os.path.exists("tried"):
        open("tried", "w").close()
        print('{"retry_after": 0.01}')
        sys.exit(75)
    print("recovered")
    """
    project.suite(command(project, source), samples=1)
    finished = project.run()
    assert (finished.code, finished.suite["calls"]["agent"]) == (0, 2)


def test_a_long_retry_after_stops_the_run_with_reports(project):
    project.suite(command(project, """print('{"retry_after": 80000}'); sys.exit(75)"""))
    finished = project.run()
    assert (finished.code, finished.summary["verdict"]) == (2, "error")
    assert "80,000" in finished.output


def test_exit_status_77_stops_after_a_few_calls(project):
    agent = command(project, "print('Check ACME_KEY', file=sys.stderr); sys.exit(77)")
    project.suite(agent, rows_named(*map(str, range(50))), concurrency=2)
    finished = project.run()
    assert finished.code == 2
    assert "Check ACME_KEY" in finished.output
    assert finished.suite["calls"]["agent"] < 10


@pytest.mark.parametrize(
    ("program", "remedy"),
    [
        ("no-such-program", "not on PATH"),
        ("./missing.sh", "relative to the spec"),
        ("node agent.js", "no shell"),
        ("script.sh", "./script.sh"),
        ("./notes.txt", "chmod +x"),
    ],
)
def test_a_missing_program_is_an_error_before_any_call(project, program, remedy):
    project.write("evals/script.sh", "#!/bin/sh\necho hi\n").chmod(0o755)
    project.write("evals/notes.txt", "hi")
    project.suite({"command": [program]})
    finished = project.run()
    assert finished.code == 2
    assert "evals/demo.eval.yaml:3: cannot run" in finished.stderr
    assert remedy in finished.stderr
    assert not (finished.folder / "samples.jsonl").exists()


def test_a_script_beside_the_spec_runs_if_it_names_its_interpreter(project):
    project.write("evals/script.sh", "#!/bin/sh\necho hi\n").chmod(0o755)
    project.suite({"command": ["./script.sh"]}, **NO_LIMIT_ON_FAILURES)
    assert by_row(project.run())["a"]["response"]["output"] == "hi"
    project.write("evals/script.sh", "echo hi\n")
    finished = project.run()
    assert finished.code == 2
    assert "#! line" in finished.output


def test_python_is_that_of_the_agents_environment(project):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", project.root / "env"], check=True)
    project.suite({"command": ["python", "-c", "import sys; print(sys.prefix)"]}, samples=1)
    sample = by_row(project.run("--python", "env/bin/python"))["a"]
    assert os.path.samefile(sample["response"]["output"], project.root / "env")  # noqa: PTH121


def test_the_github_token_is_withheld(project):
    project.env.update(GITHUB_TOKEN="ghs_0123456789", REGION="eu")
    agent = command(project, "print(json.dumps([os.getenv('GITHUB_TOKEN'), os.getenv('REGION')]))")
    project.suite(agent, samples=1)
    assert json.dumps(by_row(project.run())["a"]["response"]["output"]) == '[null, "eu"]'
