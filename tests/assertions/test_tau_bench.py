"""GPT-4o's 200 airline episodes from tau-bench (sierra-research, MIT), against its own rewards."""

import pytest

from tests.support.project import read_jsonl


@pytest.fixture
def episodes(shared_data):
    return shared_data / "tau_airline_transcripts.jsonl"


def run(project, episodes, recorded, assertion):
    dataset = {"path": str(episodes), "id": "task", "input": "instruction"}
    project.suite(
        {"recorded": recorded}, dataset=dataset, assertions=[assertion], gate={"min_pass_rate": 0.4}
    )
    finished = project.run()
    assert finished.code == 0, finished.output
    return finished


def test_the_calls_that_write_predict_the_reward(project, episodes):
    assertion = {
        "tool_calls": "{{ expected_tool_calls }}",
        "among": ["book_*", "cancel_*", "update_*", "send_*"],
        "extra": False,
        "ignore_failed": "^Error",
    }
    rewards = {}
    for episode in read_jsonl(episodes):
        rewards.setdefault(episode["task"], []).append(episode["reward"])
    samples = run(project, episodes, "messages", assertion).samples
    agreed = [(s["status"] == "passed") == (rewards[s["row"]][s["index"]] == 1) for s in samples]
    assert len(agreed) == 200
    assert sum(agreed) >= 195


def test_the_recorded_rewards_give_the_published_pass_rate(project, episodes):
    finished = run(project, episodes, "messages", {"expr": "reward == 1"})
    assert finished.suite["pass_rate"] == pytest.approx(0.420)
