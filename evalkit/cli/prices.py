"""`evalkit prices`"""

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from evalkit.errors import EvalkitError
from evalkit.llm.configured import configured_models
from evalkit.llm.price_sync import TABLE_URL, sync
from evalkit.llm.prices import SYNCED, Prices, Quote
from evalkit.reports.console import Console, Styled
from evalkit.runs.locate import locate
from evalkit.runs.records import Sample
from evalkit.runs.run import SAMPLES
from evalkit.spec.load import load_suites

_RATES = ("input", "output", "cache_read", "cache_write")


@click.command()
@click.argument("names", nargs=-1, metavar="[PATH | MODEL]...")
@click.option("--sync", "refresh", is_flag=True, help=f"First fetch litellm's newest table into {SYNCED}.")
@click.option(
    "--url", default=TABLE_URL, envvar="LITELLM_MODEL_COST_MAP_URL", help="Where --sync fetches it."
)
@click.option("--json", "as_json", is_flag=True, help="Print the prices as JSON.")
def command(names: tuple[str, ...], refresh: bool, url: str, as_json: bool) -> None:
    """Show the price used for each model, and its source."""
    root = Path.cwd()
    if refresh:
        click.echo(f"Saved the prices of {sync(url, root):,} models in {SYNCED}.", err=True)
    paths = [name for name in names if name.endswith((".yaml", ".yml")) or "*" in name or Path(name).exists()]
    lines = [_line(None, name, Prices({}, root).lookup(name)) for name in names if name not in paths]
    if paths or (not names and (not refresh or (root / "evals").is_dir())):
        reported = _reported_models(root)
        for suite in load_suites(paths, root):
            prices = Prices(suite.spec.prices, root)
            models = [use.name for use in configured_models(suite)] + reported.get(suite.name, [])
            lines += [
                _line(suite.name, model, prices.lookup(model))
                for model in dict.fromkeys([*models, *suite.spec.prices])
            ]
    if as_json:
        click.echo(json.dumps(lines, indent=2))
    elif lines or not refresh:
        _print(lines, Console(sys.stdout))


def _reported_models(root: Path) -> dict[str, list[str]]:
    """Only a run tells which models an agent of the user's own calls."""
    models: dict[str, dict[str, None]] = {}
    with suppress(EvalkitError):
        for _, sample in locate(None, root).lines(SAMPLES, Sample):
            if (response := sample.response) and response.model:
                prefix = f"{response.provider}/" if response.provider else ""
                names = response.usage_by_model or [prefix + response.model.removeprefix(prefix)]
                models.setdefault(sample.suite, {}).update(dict.fromkeys(filter(None, names)))
    return {suite: list(names) for suite, names in models.items()}


def _line(suite: str | None, model: str, quote: Quote | None) -> dict[str, Any]:
    rates = {rate: getattr(quote.price, rate) if quote else None for rate in _RATES}
    found = {"source": quote and quote.source, "listed_as": quote and quote.name}
    return {"suite": suite, "model": model, **rates, **found}


def _print(lines: list[dict[str, Any]], console: Console) -> None:
    if not lines:
        console.line("No spec names a model, and no run has reported one. Try: evalkit prices provider/model")
        return
    table = [["Suite", "Model", "Input", "Output", "Cache read", "Cache write", "Source"]]
    for line in lines:
        rates = ["-" if line[rate] is None else f"{line[rate]:g}" for rate in _RATES]
        source = f"{line['source']}, as {line['listed_as']}" if line["source"] else "unknown"
        table.append([line["suite"] or "-", line["model"], *rates, source])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        text = "  ".join(map(str.ljust, cells, widths)).rstrip()
        console.line(Styled(text, "bold" if cells is table[0] else "plain"))
    console.line("US dollars a million tokens. Cached tokens with no price of their own cost as input.")
    if not all(line["source"] for line in lines):
        console.line("For an unknown price, add to the spec: prices: {MODEL: {input: 1.25, output: 10}}")
