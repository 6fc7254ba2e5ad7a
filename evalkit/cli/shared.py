"""Option types and the ending that several commands share."""

import sys
from pathlib import Path
from typing import NoReturn

import click

from evalkit.runs.run import SUMMARY, Run

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print summary.json instead of the summary."
)
out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The run folder. [default: .evalkit/runs/ID]",
)
python_option = click.option(
    "--python",
    type=click.Path(path_type=Path),
    help="The agent's interpreter. [default: the active virtual environment, else .venv, else evalkit's own]",
)


def report_and_exit(run: Run, as_json: bool) -> NoReturn:
    if as_json:
        click.echo((run.folder / SUMMARY).read_bytes(), nl=False)
    else:
        from evalkit.reports.terminal import print_summary

        print_summary(run)
    sys.exit(run.summary.exit_code)
