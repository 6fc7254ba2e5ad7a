"""Against small real models, which prove the path and nothing about a judge's quality.

EVALKIT_TEST_MODELS_PYTHON names an interpreter that has torch, transformers[serving] and requests.
"""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.support.model_server import ModelServer
from tests.support.project import REPOSITORY

PYTHON = os.environ.get("EVALKIT_TEST_MODELS_PYTHON")
CHAT_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
PATIENCE = 3600
EMBED = """
import json, sys, transformers
features = transformers.pipeline("feature-extraction", "sentence-transformers/all-MiniLM-L6-v2")
texts = json.load(sys.stdin)
json.dump({text: features(text, return_tensors=True)[0].mean(0).tolist() for text in texts}, sys.stdout)
"""
PARAPHRASES = [
    ("You can get your money back within a month.", "Refunds are available for thirty days."),
    ("The parcel should arrive by Friday.", "Expect your delivery before the weekend."),
    ("I forgot how to sign in to my account.", "My login password is lost."),
    ("The cat slept on the sofa all afternoon.", "A kitten napped on the couch for hours."),
]

pytestmark = [
    pytest.mark.real_model,
    pytest.mark.xdist_group("real_model"),
    pytest.mark.skipif(not PYTHON, reason="EVALKIT_TEST_MODELS_PYTHON is not set"),
]


@contextmanager
def serving(port):
    command = [Path(PYTHON).with_name("transformers"), "serve", CHAT_MODEL, "--dtype", "float32"]
    with subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)]) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def chat_model():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with serving(port) as process:
        while process.poll() is None:
            with suppress(httpx.TransportError):
                httpx.get(f"http://127.0.0.1:{port}/health")
                break
            time.sleep(1)
        assert process.poll() is None, "the model server did not start"
        yield {"model": f"openai/{CHAT_MODEL}", "api_base": f"http://127.0.0.1:{port}/v1"}


def test_the_policy_example_fails_once_its_prompt_loses_the_policy(project, chat_model):
    shutil.copytree(REPOSITORY / "examples" / "policy", project.root, dirs_exist_ok=True)
    spec, prompt = (project.root / "evals" / name for name in ("policy.eval.yaml", "prompt.md"))
    settings = {**chat_model, "timeout": PATIENCE, "params": {"max_tokens": 24}}
    lines = "\n  ".join(f"{key}: {json.dumps(value)}" for key, value in settings.items())
    spec.write_text(spec.read_text().replace("model: openai/gpt-5.4-mini", lines))
    before = project.run("--concurrency", 1, timeout=PATIENCE)
    assert before.code == project.evalkit("baseline").code == 0, before.output

    prompt.write_text(prompt.read_text().partition("Policy:")[0])
    after = project.run("--concurrency", 1, timeout=PATIENCE)
    assert after.code == 1, after.output
    assert after.suite["regressions"]
    assert all(row in after.read("comment.md") for row in after.suite["regressions"])


def test_a_real_judges_reply_is_a_score_or_an_error_that_keeps_it(project, chat_model):
    rows = [
        {"id": city, "input": "What is the capital of France?", "output": city} for city in ("Paris", "Rome")
    ]
    judge = {**chat_model, "concurrency": 1, "params": {"max_tokens": 60, "timeout": PATIENCE}}
    project.suite({"recorded": "output"}, rows, judge=judge, assertions=[{"judge": "The answer is correct."}])
    samples = project.run(timeout=PATIENCE).samples
    assert len(samples) == 2
    for sample in samples:
        (result,) = sample["results"]
        assert (
            "Its last reply" in result["message"]
            if result["status"] == "errored"
            else 0 <= result["score"] <= 1
        )


def test_similar_ranks_paraphrases_above_unrelated_text(project):
    texts = json.dumps([text for pair in PARAPHRASES for text in pair])
    vectors = json.loads(subprocess.check_output([PYTHON, "-c", EMBED], input=texts, text=True))
    rows = [
        {"id": f"{i}-{j}", "input": "?", "output": answer, "expected": reference}
        for i, (answer, _) in enumerate(PARAPHRASES)
        for j, (_, reference) in enumerate(PARAPHRASES)
    ]
    with ModelServer(embed=vectors.__getitem__) as server:
        project.suite({"recorded": "output"}, rows, embeddings=server.spec(), assertions=[{"similar": True}])
        scores = {name: row["score"] for name, row in project.run().rows.items()}
    paraphrases = [scores.pop(f"{i}-{i}") for i in range(len(PARAPHRASES))]
    assert min(paraphrases) > max(scores.values())
