import asyncio
from pathlib import Path

import click

from evalkit.cli.shared import python_option
from evalkit.reports.escaping import log_text
from evalkit.runner.options import RunOptions
from evalkit.runner.planning import plan_run
from evalkit.runner.prepare import prepared
from evalkit.text import counted


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@python_option
def command(paths: tuple[str, ...], python: Path | None) -> None:
    """Check specs, datasets and entrypoints. Calls nothing, and needs no key."""
    asyncio.run(_validate(RunOptions(paths=paths, python=python, dry_run=True, without_secrets="skip")))


async def _validate(options: RunOptions) -> None:
    async with prepared(options) as jobs:
        plan_run(jobs, options)
        for job in {job.suite.name: job for job in jobs}.values():
            click.echo(log_text(f"{job.suite.shown_path}: valid, {counted(len(job.rows), 'row')}"))
            if job.missing_secret:
                click.echo(log_text(f"  It cannot run here yet. {job.missing_secret}"))
