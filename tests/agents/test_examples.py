"""examples/, and what their READMEs say to try."""

import json
import shutil

import pytest

from tests.support.model_server import ModelServer, Reply, verdict
from tests.support.project import REPOSITORY

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")


def open_example(project, name):
    leftovers = shutil.ignore_patterns(".evalkit", "__pycache__")
    shutil.copytree(REPOSITORY / "examples" / name, project.root, dirs_exist_ok=True, ignore=leftovers)


def edit(project, name, old, new):
    path = project.root / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def use(project, server):
    offline = {"LITELLM_OFFLINE_MODE": "true", "LITELLM_LOCAL_MODEL_COST_MAP": "true"}
    project.env.update(offline, OPENAI_BASE_URL=server.url, OPENAI_API_KEY="sk-stand-in")


@pytest.mark.parametrize(
    ("example", "change", "row"),
    [
        (
            "tools",
            ("agent.py", "Refund an order only within 30 days of its delivery.", ""),
            "refund-too-late",
        ),
        ("rag", ("agent.py", "MIN_OVERLAP = 0.5", "MIN_OVERLAP = 0.2"), "study-leave"),
        pytest.param("node", ("triage.mjs", "|not me", ""), "stolen-account", marks=needs_node),
    ],
)
def test_it_passes_without_a_key_and_catches_its_regression(project, example, change, row):
    open_example(project, example)
    before = project.run()
    assert before.code == 0, before.output
    edit(project, *change)
    after = project.run("--baseline", before.folder)
    assert after.code == 1, after.output
    assert {name for suite in after.summary["suites"] for name in suite["regressions"]} == {row}


def test_the_chain_fails_over_when_its_primary_is_down(project):
    open_example(project, "tools")
    project.env["STAND_IN_DOWN"] = "stand-in/primary"
    finished = project.run("--variant", "default", "--samples", "1")
    assert finished.code == 1
    for sample in finished.samples:
        assert sample["response"]["model"] == "backup"
        assert [result["name"] for result in sample["results"] if result["status"] != "passed"] == [
            "did_not_fail_over"
        ]


def test_the_chain_takes_litellm_models(project):
    open_example(project, "tools")
    edit(project, "evals/orders.eval.yaml", "stand-in/backup", "openai/other")
    with ModelServer(
        [Reply(tool_calls=[("get_order", {"order_id": "A-1001"})]), "It has shipped."]
    ) as server:
        use(project, server)
        finished = project.run("--variant", "openai/other", "--filter", "where-is-it", "--samples", "1")
    assert finished.code == 0, finished.output
    assert "kettle" in server.requests[1].text


def test_the_rag_agent_takes_a_model_and_a_judge(project):
    open_example(project, "rag")
    with ModelServer(
        lambda request: "27 days." if request.body["model"] == "writer" else verdict(9)
    ) as server:
        use(project, server)
        project.env.update(RAG_MODEL="openai/writer", EVALKIT_JUDGE_MODEL="openai/judge")
        finished = project.run("faithful.eval.yaml", "--filter", "annual-leave", "--samples", "1")
    assert finished.code == 0, finished.output
    assert finished.samples[0]["response"]["usage"]["input_tokens"] == 100
    assert any("public holidays" in request.text for request in server.requests[1:])


@needs_node
def test_the_node_agent_takes_a_model_and_has_a_429_retried(project):
    open_example(project, "node")
    busy = Reply(status=429, headers={"Retry-After": "0"})
    with ModelServer([busy, json.dumps({"team": "general", "urgent": False})]) as server:
        use(project, server)
        project.env["TRIAGE_MODEL"] = "sorter"
        finished = project.run("--filter", "thanks", "--samples", "1")
    assert (finished.code, finished.suite["calls"]["agent"]) == (0, 2), finished.output
    assert finished.samples[0]["response"]["model"] == "sorter"
