"""The result of a calibration, as data and as text."""

from typing import Any

import msgspec
from msgspec import Struct

from evalkit.assertions.graded.evidence import content_text
from evalkit.calibration.agreement import Agreement, measure, wrongness
from evalkit.calibration.judging import Judged
from evalkit.calibration.labelled import Labelled
from evalkit.reports.console import Console, Styled
from evalkit.reports.figures import dollars, percent
from evalkit.runs.encoding import masked
from evalkit.runs.records import Spend
from evalkit.runs.summary import Verdict
from evalkit.spec.suite import Suite
from evalkit.text import counted, preview

MAX_SHARE_WITHOUT_VERDICT = 0.05


class Disagreement(Struct):
    id: str
    line: int | None
    input: str
    outputs: list[str]
    label: str
    verdicts: list[str | None]  # of a pair: in the file's order, then swapped
    score: float | None
    reasoning: str


class Calibration(Agreement, kw_only=True):
    format: int = 1
    verdict: Verdict
    reason: str  # for a verdict other than pass
    kind: str  # answers or pairs
    model: str | None
    assertion: str
    threshold: float | None
    unlabelled: int
    calls: int
    usd: float | None
    groups: dict[str, Agreement]
    disagreements: list[Disagreement]  # the worst first

    def as_json(self) -> Any:
        return masked(msgspec.to_builtins(self))


def conclude(
    labelled: Labelled,
    judged: list[Judged],
    suite: Suite,
    spend: Spend,
    min_agreement: float | None,
    show: int,
) -> Calibration:
    agreement, assertion = measure(judged), judged[0].assertion
    groups: dict[str, list[Judged]] = {}
    for each in judged:
        if each.item.group is not None:
            groups.setdefault(each.item.group, []).append(each)
    verdict, reason = _verdict(judged, agreement, min_agreement)
    return Calibration(
        **msgspec.structs.asdict(agreement),
        verdict=verdict,
        reason=reason,
        kind="pairs" if labelled.are_pairs else "answers",
        model=assertion.grader(suite).model,
        assertion=assertion.name or assertion.key,
        threshold=None if labelled.are_pairs else assertion.threshold,
        unlabelled=labelled.unlabelled,
        calls=spend.judge_calls,
        usd=None if spend.judge_unpriced else spend.judge_usd,
        groups={name: measure(members) for name, members in groups.items()},
        disagreements=list(
            map(_disagreement, sorted(filter(wrongness, judged), key=wrongness, reverse=True)[:show])
        ),
    )


def _verdict(judged: list[Judged], agreement: Agreement, min_agreement: float | None) -> tuple[Verdict, str]:
    opinions = [opinion for each in judged for opinion in each.opinions]
    if agreement.no_verdict > MAX_SHARE_WITHOUT_VERDICT * len(opinions):
        cause = next(opinion.reasoning for opinion in opinions if opinion.verdict is None)
        return (
            "error",
            f"The judge gave no verdict {agreement.no_verdict:,} of {len(opinions):,} times. {cause}",
        )
    if min_agreement is not None and agreement.accuracy < min_agreement:
        return "fail", f"Accuracy {percent(agreement.accuracy)} is below --min-agreement {min_agreement:g}."
    return "pass", ""


def _disagreement(judged: Judged) -> Disagreement:
    item = judged.item
    wrong = next(opinion for opinion in judged.opinions if opinion.verdict not in (None, item.label))
    return Disagreement(
        item.row.id,
        item.row.line,
        preview(content_text(item.row.input), 300),
        [preview(text, 300) for text in (item.response.text, item.rival) if text is not None],
        item.label,
        [opinion.verdict for opinion in judged.opinions],
        wrong.score,
        preview(wrong.reasoning, 600),
    )


def print_calibration(result: Calibration, shown_path: str, console: Console) -> None:
    rows = counted(result.rows, f"labelled {result.kind[:-1]}")
    skipped = f" ({result.unlabelled:,} without a label left out)" if result.unlabelled else ""
    console.line(Styled(f"{result.assertion} by {result.model}, on {rows}{skipped}", "bold"))
    for label, text in _figures(result):
        console.field(label, text, column=19)
    if result.groups:
        console.line()
        width = min(max(map(len, result.groups)), 40) + 2
        for name, group in result.groups.items():
            figures = f"accuracy {percent(group.accuracy)}, kappa {_kappa(group.kappa)}"
            if group.order_consistency is not None:
                figures += f", order consistency {percent(group.order_consistency)}"
            console.field(preview(name, 40), f"{counted(group.rows, 'row')}: {figures}", column=width)
    if result.disagreements:
        console.line()
        console.line(Styled("Worst disagreements", "bold"))
    for each in result.disagreements:
        said = ", swapped: ".join(verdict or "no verdict" for verdict in each.verdicts)
        score = "" if each.score is None else f" ({each.score:g})"
        name = "" if each.id == f"line {each.line}" else f" {preview(each.id, 80)}"
        console.line(f"  {shown_path}:{each.line}{name}: labelled {each.label}, judged {said}{score}")
        names = ("answer",) if len(each.outputs) == 1 else ("A", "B")
        for label, text in [
            ("input", each.input),
            *zip(names, each.outputs, strict=True),
            ("judge", each.reasoning),
        ]:
            console.field(label, " ".join(text.split()), indent=4, column=8)
    if result.reason:
        console.line()
        console.line(Styled(result.reason, "red"))


def _figures(result: Calibration) -> list[tuple[str, str]]:
    chance = f"always giving the commonest label: {percent(result.majority)}"
    figures = [("Accuracy", f"{percent(result.accuracy)} ({chance})")]
    if result.order_consistency is not None:
        figures += [
            ("Cohen's kappa", f"{_kappa(result.kappa)} (swapped: {_kappa(result.kappa_swapped)})"),
            ("Order consistency", percent(result.order_consistency)),
        ]
    else:
        mistakes = f"{result.false_passes:,} wrongly passed, {result.false_failures:,} wrongly failed"
        figures += [("Cohen's kappa", _kappa(result.kappa)), ("Mistakes", mistakes)]
    if best := result.best:
        now = "the current one" if best.threshold == result.threshold else f"now {result.threshold:g}"
        figures.append(
            ("Best threshold", f"{best.threshold:g}, with accuracy {percent(best.accuracy)} ({now})")
        )
    if result.no_verdict:
        figures.append(("No verdict", f"{result.no_verdict:,}, counted as wrong"))
    return [*figures, ("Calls", f"{result.calls:,}, cost {dollars(result.usd)}")]


def _kappa(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"
