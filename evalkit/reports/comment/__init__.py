"""The pull request's comment: the verdict, why, and what to do; then the rows; then the rest, folded."""

from typing import Any

from evalkit.reports import wording
from evalkit.reports.comment import overview
from evalkit.reports.comment.fitting import Section, fit, size
from evalkit.reports.comment.markdown import block
from evalkit.reports.comment.rows import RowSections
from evalkit.reports.escaping import log_text
from evalkit.runs.run import Run
from evalkit.text import preview

LIMIT = 65_000  # GitHub refuses a comment of more than 65,536 characters
_ERROR_LENGTH = 8000


def render_comment(
    run: Run, *, limit: int = LIMIT, report_url: str | None = None, source_url: str | None = None
) -> str:
    """At most `limit` bytes of UTF-8. `source_url` is the prefix of links to files at the commit."""
    summary, rows = run.summary, RowSections(run, source_url)
    icon = "🧪" if summary.dry_run else overview.ICONS[summary.verdict]
    lead, reasons = overview.lead(summary), overview.reasons(summary)
    remedies = overview.remedies(summary)
    warnings, suites = overview.warnings(run), overview.suites(summary)
    footer = overview.footer(run, report_url)
    # Without a verdict, the errors are the story; with one, they are a footnote.
    errors = rows.errors(folded=summary.verdict != "error")
    shown: list[Section[Any]] = [*rows.culprits(), overview.pastes(run), *rows.doubts()]
    shown.insert(0 if summary.verdict == "error" else len(shown), errors)
    rest: list[Section[Any]] = [*rows.others(), overview.notes(summary), overview.costs(summary)]
    return fit(
        f"## {icon} {wording.headline(summary, run.plan.shard)}",
        [
            [reasons, lead, warnings, remedies],
            [footer, suites, *(s for s in shown if not s.fold)],
            shown + rest,
        ],
        [lead, warnings, reasons, remedies, suites, *shown, *rest, footer],
        limit,
    )


def render_error(message: str) -> str:
    """For a run that could not start."""
    text = log_text(preview(message, _ERROR_LENGTH))
    while size(text) > LIMIT // 2:  # spelling out control characters made it longer
        text = preview(text, len(text) // 2)
    return (
        f"## {overview.ICONS['error']} No verdict: the evals could not run\n\n{block(text)}\n\n"
        "Nothing was checked. Put this right, then run the job again.\n"
    )
