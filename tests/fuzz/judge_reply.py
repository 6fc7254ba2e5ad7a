"""Fuzzes the reader of judges' replies: python -m tests.fuzz.judge_reply -max_total_time=600

Needs atheris.
"""

import json
import sys
from contextlib import suppress

import atheris

with atheris.instrument_imports(include=["evalkit.llm.replies"]):
    from evalkit.llm.replies import SCORE, Form, Unusable

FORMS = (SCORE, Form("winner", ("A", "B", "tie")))
# Bytes from 0x80 stand for these, so that the fuzzer soon reaches whole objects.
PIECES = (
    *(
        '{"score": ',
        '{"winner": ',
        '"score":',
        '"reasoning": "',
        '{"reasoning": "x", "score": 7}',
        '"A"}',
        '"}',
    ),
    *("<think>", "</think>", "```json\n", "NaN", "-Infinity", "1e999", "null", "true", "10}", "9" * 5000),
    *("\\ud800", "\ud800", "\u0663", "\u2028", "é", "[" * 1200, '{"a":' * 1200, "}" * 1200, "]" * 1200),
)


def read(data):
    text = "".join(chr(byte) if byte < 0x80 else PIECES[byte % len(PIECES)] for byte in data)
    for form in FORMS:
        with suppress(Unusable):
            verdict = form.read(text)
            assert form.holds(verdict.value)
            verdict.reasoning.encode()
    # Whatever a well-formed reply quotes, its own score stands.
    assert SCORE.read(json.dumps({"reasoning": text, "score": 3})).value == 0.3


if __name__ == "__main__":
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
