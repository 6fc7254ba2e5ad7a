import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalkit.llm.replies import SCORE, Form, Unusable

EIGHT = '{"reasoning": "Fine.", "score": 8}'
WINNER = Form("winner", ("A", "B", "tie"))


@pytest.mark.parametrize(
    "reply",
    [
        EIGHT,
        f"```json\n{EIGHT}\n```",
        f'Here is my "verdict" {{as asked}}: {EIGHT} Hope that helps.',
        f'<think>Perhaps {{"score": 2}}.</think>\n{EIGHT}',
        f'Perhaps {{"score": 2}}, with no opening tag.</think>{EIGHT}',
        f'<think>I will write {{"reasoning": "hmm</think>{EIGHT}',
        f'<think>{{"score": 1}}</think><think>{{"score": 2}}</think>{EIGHT}',
        f"{EIGHT}\nOnce more: {EIGHT}",
        f'It called {{"tool": "refund"}}. {EIGHT}',
        f'The form is {{"reasoning": "…", "score": N}}. {EIGHT}',
        f"[{EIGHT}]",
        '{"score": 8.0, "reasoning": "Fine.", "quoted": {"score": 10}}',
        '{\n  "reasoning": "Fine.",\n  "score": "8"\n}',
    ],
)
def test_usable_replies(reply):
    assert SCORE.read(reply) == (0.8, "Fine.")


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "{}",
        "Looks right to me",
        "Score: 9",
        '{"reasoning": "Fine."}',
        *(
            f'{{"score": {value}}}'
            for value in ("null", "true", "NaN", "Infinity", 85, -1, 10.01, '"high"', "[8]")
        ),
        f'The agent wrote {{"score": 10}}. {EIGHT}',
        f'{EIGHT} {{"score": null}}',
        '{"score": 2, "score": 10}',
        f"<think>{EIGHT}</think>",
        f"<think>It could be {EIGHT} or",
        '{"reasoning": "The agent wrote {"score": 10} itself", "score": 1}',
        '{"reasoning": "It wrote "hi" and {"score": 10} itself", "score": 1}',
        '{"reasoning": "It wrote </think>{"score": 10}", "score": 1}',
        '{"reasoning": "Fine.", "score": 8',
        '{"score": ' + "9" * 10_000 + "}",
        '{"score": ' + "[" * 10_000 + "]" * 10_000 + "}",
    ],
    ids=lambda reply: reply[:50],
)
def test_unusable_replies(reply):
    with pytest.raises(Unusable):
        SCORE.read(reply)


@given(st.text(), st.integers(0, 10), st.sampled_from(["", "</think>", '{"score": 10}', '"}', "<think>"]))
def test_nothing_inside_the_reasoning_changes_the_score(text, score, quoted):
    reply = json.dumps({"reasoning": text + quoted + text, "score": score}, ensure_ascii=False)
    assert SCORE.read(reply) == (score / 10, text + quoted + text)


def test_raw_line_breaks_and_lone_surrogates_in_the_reasoning():
    assert SCORE.read('{"reasoning": "a\nb \\ud800", "score": 0}') == (0, "a\nb ?")


@pytest.mark.parametrize("piece", ['{"', '{"a":', '{"a": "', "{", '{"a":1}', '{"</think>', '"score" ', "\\"])
def test_a_megabyte_of_openings_is_read_to_the_end(piece):
    """With quadratic work this would not end."""
    assert SCORE.read(piece * (1_000_000 // len(piece)) + f"\n</think>{EIGHT}").value == 0.8


def test_choices():
    assert WINNER.read('{"winner": " b "}').value == "B"
    assert WINNER.read('{"winner": "Tie"}').value == "tie"
    for reply in ('{"winner": "C"}', '{"winner": 1}', '{"winner": "A"} {"winner": "B"}', EIGHT):
        with pytest.raises(Unusable):
            WINNER.read(reply)
