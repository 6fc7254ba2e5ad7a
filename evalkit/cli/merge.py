from pathlib import Path

import click

from evalkit.cli.shared import json_option, out_option, report_and_exit
from evalkit.reports.progress import Progress
from evalkit.runner.merge import merge
from evalkit.runs.info import describe_run
from evalkit.runs.locate import RUNS, locate, remember_as_latest
from evalkit.upload import upload_run


@click.command()
@click.argument("references", nargs=-1, required=True, metavar="RUN...")
@out_option
@json_option
def command(references: tuple[str, ...], out: Path | None, as_json: bool) -> None:
    """Join shards into one run with one verdict."""
    root = Path.cwd()
    run = merge(
        [locate(reference, root) for reference in references], root / (out or RUNS / describe_run(root).id)
    )
    remember_as_latest(run.folder, root)
    upload_run(run, Progress(verbose=False).warn)
    report_and_exit(run, as_json)
