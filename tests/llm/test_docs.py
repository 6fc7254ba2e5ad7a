"""The examples on the pages about judges, calibration and conversations."""

import shlex

import pytest

from tests.support.docs import code_blocks

ROW = {"input": "When do you open?", "expected": "At nine.", "context": "We open at nine."}
APPROVAL = {"reasoning": "Fine.", "score": 10, "category": "equal", "winner": "tie"}
MODELS, *SECTIONS = code_blocks("docs/judges.md", "yaml")


@pytest.fixture(autouse=True)
def _hosted_models(project, server):
    server.script = APPROVAL
    project.env.update(OPENAI_BASE_URL=server.url, OPENAI_API_KEY="not-a-key")
    project.write("evals/rows.jsonl", [ROW])


def write_spec(project, name, section):
    models = MODELS.replace("anthropic/", "openai/")
    checks = "" if "assertions:" in section else "assertions: [{judge: Is polite.}]\n"
    spec = f"agent: {{recorded: expected}}\ndataset: rows.jsonl\n{models}{checks}{section}"
    project.write(f"evals/{name}.eval.yaml", spec)


def run_commands(project, page):
    (commands,) = code_blocks(page, "sh")
    return [project.evalkit(*shlex.split(line, comments=True)[1:]) for line in commands.splitlines()]


def test_each_judges_example_passes(project):
    for number, section in enumerate(SECTIONS):
        write_spec(project, f"example-{number}", section)
    finished = project.run()
    assert finished.code == 0, finished.output
    assert [sample["status"] for sample in finished.samples] == ["passed"] * len(SECTIONS)


def test_the_commands_before_spending(project):
    write_spec(project, "example", SECTIONS[-1])
    ping, dry, prices, price = run_commands(project, "docs/judges.md")
    assert [each.code for each in (ping, dry, prices, price)] == [0] * 4
    assert "the spec" in prices.stdout
    assert "litellm's table" in price.stdout


def test_the_calibration_example(project):
    write_spec(project, "example", "")
    project.write("labels.csv", *code_blocks("docs/calibration.md", "csv"))
    measured, gated = run_commands(project, "docs/calibration.md")
    assert (measured.code, gated.code) == (0, 1), measured.output
    assert "2 labelled answers (1 without a label left out)" in measured.stdout


def test_the_conversation_example(project, server):
    def user(request):
        return "[DONE]" if "Cancelled" in request.text else "17" if "Which" in request.text else "Cancel it."

    server.script = user
    project.write("evals/desk.eval.yaml", *code_blocks("docs/conversations.md", "yaml"))
    project.write("evals/desk.py", *code_blocks("docs/conversations.md", "python"))
    finished = project.run()
    assert finished.code == 0, finished.output
    assert {sample["response"]["output"] for sample in finished.samples} == {"Cancelled, after 3 messages."}
