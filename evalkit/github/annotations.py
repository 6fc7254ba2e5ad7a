"""Marks the lines of datasets and specs that a verdict is about."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from evalkit.github.runner import ANNOTATIONS_PER_LEVEL, Level, annotate
from evalkit.reports import examples, wording
from evalkit.reports.groups import Entry, group_rows
from evalkit.runs.run import Run

_PLACE = re.compile(r"([^:\n]+):(\d{1,9}): (.+)")


def annotate_run(run: Run, top: Path, root: Path) -> None:
    summary, groups = run.summary, group_rows(run)
    failed = summary.exit_code != 0
    reasons = [f"{reason.rule.message} {reason.rule.remedy}" for reason in wording.reasons(summary)[:3]]
    if failed:
        annotate(
            "error", "\n".join(filter(None, [summary.stopped, *reasons])), title=wording.headline(summary)
        )
    culprits = [entry for group in groups if group.explains for entry in group.entries]
    suspects = [entry for g in groups if g.kind == "suspect" and not g.explains for entry in g.entries]
    levels: dict[Level, list[Entry]] = (
        {"error": culprits, "warning": suspects} if failed else {"warning": culprits + suspects}
    )
    for level, entries in levels.items():
        # The runner drops what is beyond its limit, so one place is left for the verdict or a warning.
        for entry in entries[: ANNOTATIONS_PER_LEVEL - 1]:
            facts = examples.facts(run, entry.row, entry.evidence, 300)
            dataset = entry.suite.plan.dataset
            annotate(
                level,
                "\n".join([wording.tally(entry.row, summary), *(f"{f.label}: {f.text}" for f in facts)]),
                title=f"{wording.suite_label(entry.suite.plan)}: {entry.row.id} ({entry.row.status})",
                # A job that only joins shards has no checkout to look in.
                file=_in_repository(dataset, top, (top, root)) or dataset,
                line=entry.evidence.record.line,
            )


def annotate_error(message: str, top: Path, root: Path) -> None:
    places = list(islice(_places(message, top, root), ANNOTATIONS_PER_LEVEL))
    for file, line, problem in places:
        annotate("error", problem, file=file, line=line)
    if not places:
        annotate("error", message)


def places_only(problems: list[str]) -> list[str]:
    """Each problem's file and line, without the words, which may quote a row."""
    return [f"{found[1]}:{found[2]}: see the log" for found in map(_PLACE.match, problems) if found]


def _places(message: str, top: Path, root: Path) -> Iterator[tuple[str, int, str]]:
    for found in filter(None, map(_PLACE.fullmatch, message.splitlines())):
        if file := _in_repository(found[1], top, (root,)):
            yield file, int(found[2]), found[3]


def _in_repository(path: str, top: Path, starts: tuple[Path, ...]) -> str | None:
    for start in starts:
        try:
            return str((start / path).resolve(strict=True).relative_to(top))
        except (OSError, ValueError):
            continue
    return None
