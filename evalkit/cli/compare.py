from pathlib import Path

import click

from evalkit.cli.shared import json_option, report_and_exit
from evalkit.errors import EvalkitError
from evalkit.runner.compare import compare
from evalkit.runner.references import resolve_baselines
from evalkit.runs.locate import HOME, locate


@click.command()
@click.argument("baseline", metavar="BASELINE")
@click.argument("current", metavar="RUN")
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    default=HOME / "comparison",
    show_default=True,
    metavar="DIR",
    help="Where the reports go.",
)
@json_option
def command(baseline: str, current: str, out: Path, as_json: bool) -> None:
    """Gate RUN against BASELINE, without calling the agent."""
    root = Path.cwd()
    found = resolve_baselines([baseline], root)
    if not found:
        raise EvalkitError("There is no baseline to compare with.")
    report_and_exit(compare(found[0], locate(current, root), root / out, root), as_json)
