"""Usage, routing and the other checks of one thing that the agent reported."""

import pytest

from evalkit.errors import Undecided
from tests.assertions.support import check, passes

TOKENS = {"input_tokens": 10, "output_tokens": 5}


@pytest.mark.parametrize(
    ("entry", "reported", "remedy"),
    [
        ({"tool_called": "f"}, {}, "`tool_calls`"),
        ({"tool_not_called": "f"}, {}, "`tool_calls`"),
        ({"tool_calls": [], "extra": False}, {}, "`tool_calls`"),
        ({"steps_below": 3}, {}, "`steps`"),
        ({"no_pending_approvals": True}, {}, "`pending_approvals`"),
        ({"finish_reason": "stop"}, {}, "`finish_reason`"),
        ({"cost_below": 1}, {}, "`cost_usd`"),
        ({"cost_below": 1}, {"usage": TOKENS}, "`model`"),
        ({"cost_below": 1}, {"usage": TOKENS, "model": "ours"}, "`prices:`"),
        ({"tokens_below": 99}, {"usage": {"input_tokens": 1}}, "`output_tokens`"),
        ({"duration_below": 1}, {}, "`seconds`"),
        ({"cache_hit_rate_above": 0}, {"usage": TOKENS}, "`cache_read_tokens`"),
        (
            {"cache_hit_rate_above": 0},
            {"usage": {"input_tokens": 0, "cache_read_tokens": 0}},
            "`input_tokens`",
        ),
        ({"cache_hit_rate_above": 0}, {"usage": {**TOKENS, "cache_read_tokens": 11}}, "count the cached"),
        ({"model_used": "m"}, {}, "`model`"),
        ({"provider_used": "p"}, {"model": "m"}, "`provider`"),
        ({"did_not_fail_over": True}, {}, "`failovers`"),
        ({"failed_over": True}, {}, "`failovers`"),
    ],
)
def test_missing_evidence_says_what_to_return(entry, reported, remedy):
    with pytest.raises(Undecided, match=remedy):
        check(entry, "hello", **reported)


@pytest.mark.parametrize(
    ("entry", "reported", "passed"),
    [
        ({"cost_below": 0.8}, {"cost_usd": 0.1 + 0.7}, False),
        ({"cost_below": 0.01}, {"cost_usd": 0}, True),
        ({"cache_hit_rate_above": 0.3}, {"usage": {**TOKENS, "cache_read_tokens": 3}}, False),
        ({"steps_below": 1}, {"steps": 0}, True),
        ({"finish_reason": "max_tokens"}, {"finish_reason": "LENGTH"}, True),
        ({"finish_reason": "stop"}, {"finish_reason": "tool_use"}, False),
        ({"tool_called": ["f", "g"]}, {"tool_calls": [{"name": "f"}]}, False),
        ({"tool_not_called": "search"}, {"tool_calls": [{"name": "arch"}]}, True),
        ({"provider_used": "Acme"}, {"model": "acme/nova-2"}, True),
        ({"provider_used": "acme"}, {"model": "acme/nova-2", "provider": "host"}, False),
        ({"model_used": "acme/nova-2"}, {"model": "nova-2", "provider": "acme"}, True),
        ({"model_used": "acme/nova-2"}, {"model": "nova-2", "provider": "host"}, False),
        ({"failed_over": True}, {"failovers": ["acme/nova-2"]}, True),
        ({"failed_over": "acme/nova-2"}, {"failovers": ["acme/nova-2-20260109"]}, True),
        ({"failed_over": "acme/nova-2"}, {"failovers": ["acme/nova-1"]}, False),
        ({"failed_over": "acme"}, {"failovers": ["acme_ai/nova-2"]}, False),
    ],
)
def test_limits_and_names(entry, reported, passed):
    assert passes(entry, **reported) is passed


@pytest.mark.parametrize(
    ("expected", "model", "passed"),
    [
        ("nova-2", "nova-2-2026-01-09", True),
        ("nova-2", "Nova-2-20260109", True),
        ("nova-2", "nova-2@20260109", True),
        ("nova-2", "nova-2-0613", True),
        ("nova-2", "bedrock/us.acme.nova-2-20260109-v1:0", True),
        ("acme/nova-2", "acme/nova-2@main", True),
        ("acme/nova-2", "nova-2", True),
        ("nova-2", "nova-2-lite", False),
        ("nova-2", "nova-2-lite-20260109", False),
        ("nova-2", "nova-2.1", False),
        ("nova-2", "nova-2-1-20260109", False),
        ("nova-2", "nova-2-8192", False),
        ("nova-2", "supernova-2", False),
        ("nova-2-20260109", "nova-2", False),
        ("nova-2-20260109", "nova-2-20260210", False),
        ("nova-2-20260109", "acme/nova-2-20260109", True),
    ],
)
def test_model_names(expected, model, passed):
    assert passes({"model_used": expected}, model=model) is passed
