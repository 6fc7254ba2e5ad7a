"""Click commands that only wire the other packages together."""

import sys
from importlib import import_module

import click

from evalkit import __version__
from evalkit.errors import EvalkitError
from evalkit.masking import mask

# Each is `command` in the module of its name, imported only when it is used.
COMMANDS = (
    "run",
    "init",
    "validate",
    "baseline",
    "compare",
    "merge",
    "ping",
    "calibrate",
    "prices",
    "dashboard",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"evalkit.cli.{cmd_name}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="evalkit")
def cli() -> None:
    """Did this change make the agent worse?

    Exit 0: the gate passed. 1: it failed. 2: no verdict could be reached.
    """


def main() -> None:
    try:
        cli(prog_name="evalkit")
    except EvalkitError as error:
        click.echo(mask(str(error)), err=True)
        sys.exit(2)
