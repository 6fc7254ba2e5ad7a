from pathlib import Path
from typing import Any

import click

from evalkit.cli.shared import json_option, out_option, python_option, report_and_exit
from evalkit.reports.progress import Progress
from evalkit.runner.execute import execute
from evalkit.runner.options import RunOptions, parse_shard
from evalkit.runner.references import GITHUB, resolve_baselines
from evalkit.runs.records import Shard


def _samples(_context: click.Context, _option: click.Parameter, value: str | None) -> int | str | None:
    return int(value) if value and value.isdecimal() else value


def _shard(_context: click.Context, _option: click.Parameter, value: str | None) -> Shard | None:
    return None if value is None else parse_shard(value)


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@out_option
@click.option(
    "--baseline",
    "references",
    multiple=True,
    metavar="RUN",
    help="A run folder, its zip, a run id, github or none. Repeat it to pool runs. [default: the pinned one]",
)
@click.option("--samples", callback=_samples, metavar="N|auto", help="Runs of each row.")
@click.option("--concurrency", type=int, metavar="N", help="Samples in flight.")
@click.option("--filter", metavar="TEXT", help="Only rows with this in their id or input.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only rows with one of these tags.")
@click.option("--variant", "variants", multiple=True, metavar="NAME", help="Only these entries of `models`.")
@click.option("--dataset", type=click.Path(path_type=Path), help="Rows to use instead of the spec's.")
@click.option("--min-score", type=float, metavar="0..1", help="Overrides gate.min_score.")
@click.option("--min-pass-rate", type=float, metavar="0..1", help="Overrides gate.min_pass_rate.")
@click.option("--max-regressions", type=int, metavar="N", help="Overrides gate.max_regressions.")
@click.option("--max-cost", type=float, metavar="USD", help="Start no sample once this much is spent.")
@click.option("--dry-run", is_flag=True, help="Call nothing, and show how many calls a real run would make.")
@click.option("--resume", is_flag=True, help="Continue the run in --out, else the latest one.")
@click.option("--shard", callback=_shard, metavar="I/N", help="Run one part of the rows; see merge.")
@click.option("--scores-only", is_flag=True, help="Store no input, output, reference or reasoning.")
@click.option("--no-cache", is_flag=True, help="Reuse no judge's verdict or embedding.")
@python_option
@click.option("-v", "--verbose", is_flag=True, help="Show every sample as it finishes.")
@json_option
def command(
    references: tuple[str, ...], no_cache: bool, verbose: bool, as_json: bool, **options: Any
) -> None:
    """Run specs and gate on the result.

    A PATH is a spec, a folder or a glob. The default is evals/**/*.eval.yaml.
    """
    root = Path.cwd()
    if GITHUB in references:
        from evalkit.github.baseline import on_base_branch

        options["on_base_branch"] = on_base_branch()
    baselines = resolve_baselines(references, root)
    run = execute(
        RunOptions(root=root, baselines=baselines, use_cache=not no_cache, **options), Progress(verbose)
    )
    report_and_exit(run, as_json)
