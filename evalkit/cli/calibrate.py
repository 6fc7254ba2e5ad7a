"""`evalkit calibrate`"""

import asyncio
import json
import sys
from pathlib import Path
from typing import Any

import click

from evalkit.calibration.choice import Choice
from evalkit.calibration.judging import bind_items, judge_all
from evalkit.calibration.labelled import read_labelled
from evalkit.calibration.report import conclude, print_calibration
from evalkit.llm.cache import Cache
from evalkit.llm.models import Models
from evalkit.llm.prices import Prices
from evalkit.reports.console import Console
from evalkit.runs.records import Spend
from evalkit.runs.summary import EXIT_CODES

_COLUMNS = {
    "input": "the input",
    "output": "the answer",
    "output-a": "a pair's first answer",
    "output-b": "a pair's second answer",
    "label": "the label",
    "expected": "the reference answer",
    "id": "a row's name",
    "by": "a group, for figures of its own",
}


def _share(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value <= 1:
        raise click.BadParameter("give a share from 0 to 1, such as 0.8.")
    return value


def _column_options(command: Any) -> Any:
    for option, holds in reversed(_COLUMNS.items()):
        command = click.option(f"--{option}", metavar="COLUMN", help=f"The column with {holds}.")(command)
    return command


@click.command()
@click.argument("dataset", type=click.Path(path_type=Path))
@click.option("--spec", metavar="PATH", help="Take the judge and assertion from it. Default: the only spec.")
@click.option(
    "--assertion", metavar="NAME", help="One of the spec's, or relevant, safe, faithful, factual, …"
)
@click.option("--criteria", metavar="TEXT", help="What the judge checks, instead of a spec's assertion.")
@click.option("--threshold", type=float, callback=_share, metavar="0..1", help="Instead of the assertion's.")
@click.option("--model", metavar="NAME", help="The judge: any litellm name.")
@click.option("--api-base", metavar="URL", help="Its server.")
@click.option("--api-key-env", metavar="VARIABLE", help="The variable that holds its key.")
@click.option("--concurrency", type=click.IntRange(min=1), help="Calls in flight. Default: it adapts.")
@_column_options
@click.option("--pass-from", type=float, help="Labels are ratings, and this is the lowest that passes.")
@click.option(
    "--min-agreement",
    type=float,
    callback=_share,
    metavar="0..1",
    help="Exit 1 when the accuracy is below this.",
)
@click.option(
    "--show", type=click.IntRange(min=0), default=5, show_default=True, help="Disagreements to list."
)
@click.option("--no-cache", is_flag=True, help="Ask the judge again.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(
    dataset: Path,
    pass_from: float | None,
    min_agreement: float | None,
    show: int,
    no_cache: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure a judge against labelled answers or pairs."""
    root, status = Path.cwd(), Console(sys.stderr)
    named = {option: column for option in _COLUMNS if (column := options.pop(option.replace("-", "_")))}
    labelled = read_labelled(dataset, named, pass_from)
    suite, entry = Choice(**options).resolve(root, labelled.are_pairs)
    bound, spend = bind_items(labelled, suite, entry), Spend()
    models = Models(Cache(root=root, inherited=(), run_file=None, read=not no_cache, scores_only=False))

    def progress(done: int) -> None:
        if status.interactive:
            status.status(f"Judged {done:,} of {len(bound):,}")

    try:
        judged = asyncio.run(
            judge_all(bound, suite, models, Prices(suite.spec.prices, root), spend, progress)
        )
    finally:
        status.status()
    result = conclude(labelled, judged, suite, spend, min_agreement, show)
    if as_json:
        click.echo(json.dumps(result.as_json(), indent=2))
    else:
        print_calibration(result, labelled.shown_path, Console(sys.stdout))
    sys.exit(EXIT_CODES[result.verdict])
