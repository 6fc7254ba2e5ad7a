"""`evalkit ping`"""

import asyncio
import sys
from pathlib import Path

import click

from evalkit.errors import EvalkitError
from evalkit.llm.configured import configured_models
from evalkit.llm.ping import Pong, ping_all
from evalkit.reports.console import Console, Style, Styled
from evalkit.spec.load import load_suites
from evalkit.upload import check_key

_MARKS: dict[bool | None, tuple[str, Style]] = {
    True: ("ok", "green"),
    False: ("failed", "red"),
    None: ("skipped", "dim"),
}


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
def command(paths: tuple[str, ...]) -> None:
    """Prove each model, and the dashboard's key, with a tiny call."""
    root, console = Path.cwd(), Console(sys.stdout)
    pongs = _dashboard()
    if paths or not pongs or (root / "evals").is_dir():
        uses = [use for suite in load_suites(paths, root) for use in configured_models(suite)]
        pongs = asyncio.run(ping_all(uses)) + pongs
    if not pongs:
        console.line("Nothing to ping: no spec names a model.")
    for pong in pongs:
        mark, style = _MARKS[pong.works]
        console.line(Styled(mark.ljust(8), style), f"{pong.subject}: {pong.detail}")
    sys.exit(2 if any(pong.works is False for pong in pongs) else 0)


def _dashboard() -> list[Pong]:
    try:
        accepted = check_key()
    except EvalkitError as error:
        return [Pong(False, "dashboard", str(error))]
    return [Pong(True, "dashboard", accepted)] if accepted else []
