"""Reads a judge's reply, in time linear in its length."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from evalkit.text import preview

END_OF_THINKING = "</think>"
_LANDMARK = re.compile(rf'{END_OF_THINKING}|\{{(?=\s*+")')
# All that may stand between two braces of a JSON object, and the second brace.
_UP_TO_BRACE = re.compile(r'(?:"(?:[^"\\]++|\\.)*+"|[\w\s:,.+\-\[\]]++)*+([{}]?)', re.DOTALL)
_NUMBER = r"-?\d{1,20}+(?:\.\d{1,20}+)?"


class Unusable(ValueError):
    """Says what is wrong with the reply."""


class Verdict(NamedTuple):
    value: float | str  # a score from 0 to 1, or one of the form's choices
    reasoning: str


@dataclass(frozen=True)
class Form:
    """The object that the judge is asked for: its reasoning, and one of `choices` or else a 0-10 number."""

    field: str
    choices: Sequence[str] = ()

    @property
    def schema(self) -> dict[str, Any]:
        answer = {"type": "string", "enum": list(self.choices)} if self.choices else {"type": "number"}
        return {
            "type": "object",
            "properties": {"reasoning": {"type": "string"}, self.field: answer},
            "required": ["reasoning", self.field],
            "additionalProperties": False,
        }

    def holds(self, value: object) -> bool:
        """Whether it is a value that `read` could have given."""
        return value in self.choices if self.choices else isinstance(value, float) and 0 <= value <= 1

    def read(self, reply: str) -> Verdict:
        objects, prose = _split(reply)
        if prose[0].lstrip().startswith("<think>"):
            raise Unusable("its thinking never ends")
        verdicts = [pairs for pairs in objects if any(name == self.field for name, _ in pairs)]
        if not verdicts:
            raise Unusable(f'it has no JSON object with a "{self.field}"')
        given = [value for pairs in verdicts for name, value in pairs if name == self.field]
        # A broken object that quotes the agent's would otherwise leave only the agent's to be read.
        stray = re.compile(rf'["\']{self.field}["\']\s*+:\s*+["\']?({"|".join(self.choices) or _NUMBER})\b')
        given += [value for text in prose for value in stray.findall(text)]
        values = set(map(self._value, given))
        if len(values) > 1:
            raise Unusable(f'it gives more than one "{self.field}"')
        reasoning = dict(verdicts[-1]).get("reasoning")
        reasoning = reasoning.encode(errors="replace").decode() if isinstance(reasoning, str) else ""
        return Verdict(values.pop(), reasoning)

    def _value(self, given: object) -> float | str:
        if isinstance(given, str):
            given = given.strip()
            for choice in self.choices:
                if given.lower().replace(" ", "_") == choice.lower():
                    return choice
            given = float(given) if re.fullmatch(_NUMBER, given) else given
        is_score = not self.choices and not isinstance(given, bool)
        if is_score and isinstance(given, int | float) and 0 <= given <= 10:
            return round(given / 10, 6)
        wanted = f"one of {', '.join(self.choices)}" if self.choices else "a number from 0 to 10"
        shown = "not a plain value" if isinstance(given, list) else preview(given, 40)
        raise Unusable(f'its "{self.field}" is {shown}, where it must be {wanted}')


SCORE = Form("score")


def _split(reply: str) -> tuple[list[list[tuple[str, Any]]], list[str]]:
    """The outermost JSON objects after any thinking, as their pairs, and the text around them."""
    objects: list[list[tuple[str, Any]]] = []
    prose: list[str] = []
    position = prose_start = 0
    while landmark := _LANDMARK.search(reply, position):
        start = landmark.start()
        if landmark[0] == END_OF_THINKING:
            objects, prose = [], []
            position = prose_start = landmark.end()
            continue
        position = _end_of_object(reply, start)
        try:
            objects.append(_decode(reply[start:position]))
        except (ValueError, RecursionError):
            # A quotation mark left open while thinking can swallow the end of the thinking.
            if (swallowed := reply.rfind(END_OF_THINKING, start, position)) >= 0:
                position = swallowed
        else:
            prose.append(reply[prose_start:start])
            prose_start = position
    return objects, [*prose, reply[prose_start:]]


_decode = json.JSONDecoder(object_pairs_hook=list, strict=False).decode


def _end_of_object(reply: str, start: int) -> int:
    """Just past its closing brace, or where it stops looking like JSON."""
    depth, position = 1, start + 1
    while depth and (step := _UP_TO_BRACE.match(reply, position)):
        position = step.end()
        if not step[1]:
            break
        depth += 1 if step[1] == "{" else -1
    return position
