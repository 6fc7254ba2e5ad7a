"""Writes every report into a run's folder."""

from evalkit.reports.comment import render_comment
from evalkit.reports.html import write_html
from evalkit.reports.junit import write_junit
from evalkit.runs.run import COMMENT, HTML, JUNIT, Run


def write_reports(run: Run) -> None:
    """The smallest first, in case the disk fills or the job is killed."""
    (run.folder / COMMENT).write_bytes(render_comment(run).encode())
    write_junit(run, run.folder / JUNIT)
    write_html(run, run.folder / HTML)
