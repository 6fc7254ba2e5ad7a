"""Click commands that only wire the other packages together."""

from importlib import import_module
from typing import NoReturn

import click

from evalkit import __version__
from evalkit.errors import EvalkitError
from evalkit.scratch import collect_less_often, exit_now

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


def main() -> NoReturn:
    collect_less_often()
    try:
        code = cli(prog_name="evalkit", standalone_mode=False) or 0
    except SystemExit as leaving:
        code = leaving.code or 0
    except click.ClickException as error:
        error.show()
        code = 2
    except (click.Abort, KeyboardInterrupt):
        code = _no_verdict("Interrupted.")
    except (EvalkitError, OSError) as error:
        code = _no_verdict(str(error))
    except Exception:
        import traceback

        # Python's own exit 1 would read as a failed gate.
        code = _no_verdict(f"{traceback.format_exc()}This is a fault in evalkit. Please report it.")
    exit_now(int(code))


def _no_verdict(message: str) -> int:
    from evalkit.reports.escaping import log_text

    click.echo(log_text(message), err=True)
    return 2
