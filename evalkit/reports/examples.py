"""Which samples best show what happened to a row, and what to show of them."""

from bisect import bisect_left
from collections import Counter
from itertools import groupby
from typing import Literal, NamedTuple

from evalkit.gate.evidence import Outcome, RowEvidence
from evalkit.masking import mask
from evalkit.reports import figures
from evalkit.response import ToolCall
from evalkit.runs.records import Result, RowRecord, Sample
from evalkit.runs.run import BASELINE, SAMPLES, Run
from evalkit.runs.summary import RowSummary
from evalkit.text import as_text, preview

MAX_CHECKS_SHOWN = 4
_SHORT_TRACE = 200
_CONTEXT = 60  # characters kept ahead of a late difference


class Fact(NamedTuple):
    """One line about a row, already shortened."""

    label: str
    text: str
    kind: Literal["data", "sentence"] = "data"  # data: to be shown exactly as it is


def showcase(row: RowSummary, evidence: RowEvidence) -> tuple[Outcome | None, Outcome | None]:
    """The baseline's sample and this run's that best show the row's change. Reads no file."""
    assertion = row.comparison.assertion if row.comparison else None
    improved = row.status == "improved"
    return (
        _typical(evidence.baseline or [], not improved, assertion),
        _typical(evidence.current, improved, assertion),
    )


def _typical(outcomes: list[Outcome], passing: bool, assertion: str | None) -> Outcome | None:
    """The commonest way of passing, or of failing: a rare one would mislead."""
    frequency = Counter(outcome.checks for outcome in outcomes)
    preference = ("errored", "failed", "passed") if passing else ("passed", "errored", "failed")
    return max(
        outcomes,
        key=lambda outcome: (
            (assertion, passing) in outcome.checks,
            preference.index(outcome.status),
            frequency[outcome.checks],
            (outcome.score or 0) * (1 if passing else -1),
            -outcome.index,
        ),
        default=None,
    )


def facts(run: Run, row: RowSummary, evidence: RowEvidence, limit: int) -> list[Fact]:
    """The input, the answer before and after, and what failed, each within `limit` characters."""
    earlier, later = showcase(row, evidence)
    before = run.fetch(BASELINE, [earlier])[0] if earlier else None
    after = run.fetch(SAMPLES, [later])[0] if later else None
    found = [] if run.plan.scores_only else question(evidence.record, limit) + _answers(before, after, limit)
    return found + (_failures(before, after, limit) if after else [])


def question(record: RowRecord, limit: int) -> list[Fact]:
    asked = record.input if record.input is not None else record.messages
    shown = (("Input", asked), ("Expected", record.expected))
    return [Fact(label, preview(value, limit)) for label, value in shown if value is not None]


def _answers(before: Sample | None, after: Sample | None, limit: int) -> list[Fact]:
    old, new = before and before.response, after and after.response
    old_calls, new_calls = (side.tool_calls or [] if side else [] for side in (old, new))
    # A baseline that stored only scores has no output, and tool calls without their arguments.
    if not old or (old.output is None and not any(call.arguments for call in old_calls)):
        found = [_answer("Answer", preview(new.text, limit))] if new else []
        return found + ([Fact("Tools", preview(_trace(new_calls), limit))] if new_calls else [])
    if not new:
        return [_answer("Before", preview(old.text, limit))]
    if old.text == new.text:
        found = [_answer("Before", preview(old.text, limit)), Fact("After", "the same answer", "sentence")]
    else:
        found = list(map(_answer, ("Before", "After"), contrast(old.text, new.text, limit)))
    if traces := _changed_traces(old_calls, new_calls):
        found += map(_answer, ("Tools before", "Tools after"), contrast(*traces, limit))
    return found


def _changed_traces(old: list[ToolCall], new: list[ToolCall]) -> tuple[str, str] | None:
    """Whole where both are short. Otherwise the tools' names or, if those agree, the first call to differ."""
    before, after = list(map(tool_call, old)), list(map(tool_call, new))
    if before == after:
        return None
    if sum(map(len, before + after)) <= 2 * _SHORT_TRACE:
        return "\n".join(before), "\n".join(after)
    if _names(old) != _names(new):
        return _names(old), _names(new)
    return next((pair for pair in zip(before, after, strict=False) if pair[0] != pair[1]), None)


def _trace(calls: list[ToolCall]) -> str:
    whole = "\n".join(map(tool_call, calls))
    return whole if len(whole) <= _SHORT_TRACE or len(calls) == 1 else _names(calls)


def _names(calls: list[ToolCall]) -> str:
    runs = ((name, len(list(run))) for name, run in groupby(call.name for call in calls))
    return ", ".join(name if times == 1 else f"{name} ×{times}" for name, times in runs)


def _answer(label: str, text: str) -> Fact:
    return Fact(label, text) if text.strip() else Fact(label, "(nothing)", "sentence")


def _failures(before: Sample | None, after: Sample, limit: int) -> list[Fact]:
    """What newly fails comes first."""
    already = {result.name for result in before.results if result.status == "failed"} if before else set()
    bad = sorted(
        (result for result in after.results if result.status in ("failed", "errored")),
        key=lambda result: (result.status == "errored", result.name in already),
    )
    found = [Fact("Error", ends(after.error, limit))] if after.error else []
    for result in bad[:MAX_CHECKS_SHOWN]:
        label = "Undecided" if result.status == "errored" else "Failed"
        found += _explained("Still fails" if result.name in already else label, result, limit)
    weak = [result for result in after.results if result.score is not None and result.score < 1]
    if weak and not bad:  # it passes, and its score is all that there is to explain
        lowest = min(weak, key=lambda result: result.score or 0)
        found += _explained("Weakest", lowest, limit)
    if rest := bad[MAX_CHECKS_SHOWN:]:
        found.append(Fact("Also", preview(", ".join(result.name for result in rest), limit)))
    return found


def _explained(label: str, result: Result, limit: int) -> list[Fact]:
    reasoning = [Fact("Reasoning", preview(result.reasoning, limit), "sentence")] if result.reasoning else []
    return [Fact(label, finding(result, limit), "sentence"), *reasoning]


def failing_checks(evidence: RowEvidence) -> str:
    """The names of the assertions that failed on any sample. Reads no file."""
    names = {name: None for outcome in evidence.current for name, passed in outcome.checks if not passed}
    return preview(", ".join(names), 120)


def finding(result: Result, limit: int, quote: str = "`") -> str:
    detail = result.message or (f"scored {figures.score(result.score)}" if result.score is not None else "")
    name = quote + preview(result.name, 80) + quote
    return f"{name}: {preview(detail, limit)}" if detail else name


def tool_call(call: ToolCall) -> str:
    return f"{call.name}({'' if call.arguments is None else as_text(call.arguments)})"


def contrast(before: str, after: str, limit: int) -> tuple[str, str]:
    """Both texts within `limit`, from just ahead of their first difference where it would be cut off."""
    before, after = mask(before), mask(after)
    shared = shared_start(before, after)
    if max(len(before), len(after)) <= limit or shared <= limit // 2:
        return preview(before, limit), preview(after, limit)
    start = shared - min(_CONTEXT, limit // 4)
    start = before.find(" ", start, shared) + 1 or start
    return preview("…" + before[start:], limit), preview("…" + after[start:], limit)


def shared_start(one: str, other: str) -> int:
    """By bisection: comparing 100 kB a character at a time would be slow."""
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect_left(lengths, True, key=lambda end: one[:end] != other[:end])


def ends(text: str, limit: int) -> str:
    """The start and the end of a long error: a traceback names its cause last."""
    text = mask(text).strip()
    return text if len(text) <= limit else preview(text, limit // 2) + text[-(limit // 2) :]
