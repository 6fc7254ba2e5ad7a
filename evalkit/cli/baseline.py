from pathlib import Path

import click

from evalkit.errors import EvalkitError
from evalkit.reports.escaping import log_text
from evalkit.runner.pairing import check_baselines
from evalkit.runner.references import resolve_baselines
from evalkit.runs.locate import locate, pin, unpin
from evalkit.text import counted


@click.command()
@click.argument("references", nargs=-1, metavar="[RUN]...")
@click.option("--clear", is_flag=True, help="Remove the pinned baseline.")
def command(references: tuple[str, ...], clear: bool) -> None:
    """Pin the baseline of later runs.

    The default is the latest run. Several runs of the same agent are pooled.
    """
    root = Path.cwd()
    if clear:
        unpin(root)
        click.echo("No baseline is pinned now.")
        return
    runs = resolve_baselines(references, root) if references else (locate(None, root),)
    if not runs:
        raise EvalkitError("There is no run to pin.")
    check_baselines(runs, None)
    rows = [sum(len(suite.rows) for suite in run.suites.values()) for run in runs]  # reads each run whole
    pin(runs, root)
    for run, count in zip(runs, rows, strict=True):
        click.echo(log_text(f"Pinned {run.plan.info.id} ({counted(count, 'row')}) as the baseline."))
