"""`evalkit dashboard`"""

import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evalkit.errors import EvalkitError
from evalkit.limits import MIB

if TYPE_CHECKING:
    from evalkit.dashboard.database import Database
    from evalkit.dashboard.keys import Keys

_TYPED = click.core.ParameterSource.COMMANDLINE


def _data_option(function: Callable[..., Any]) -> Callable[..., Any]:
    """Accepted before and after a subcommand's name."""

    def remember(context: click.Context, _: click.Parameter, folder: Path | None) -> None:
        if folder and (context.get_parameter_source("data") == _TYPED or "data" not in context.meta):
            context.meta["data"] = folder

    return click.option(
        "--data",
        type=click.Path(file_okay=False, path_type=Path),
        envvar="EVALKIT_DASHBOARD_DATA",
        expose_value=False,
        callback=remember,
        help="The folder for the database and the received runs.  [default: .evalkit/dashboard]",
    )(function)


def _database() -> "Database":
    from evalkit.dashboard.database import Database

    return Database(click.get_current_context().meta.get("data", Path(".evalkit", "dashboard")))


def _keys() -> "Keys":
    from evalkit.dashboard.keys import Keys

    return Keys(_database())


def _say(message: str) -> None:
    from evalkit.reports.escaping import log_text

    click.echo(log_text(message))


@click.group("dashboard", invoke_without_command=True)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs sign-in.")
@click.option("--port", type=click.IntRange(0, 65535), default=8484, show_default=True, help="0: a free one.")
@click.option(
    "--repository", metavar="OWNER/NAME", help="Adds the Run and Import buttons. Needs GITHUB_TOKEN."
)
@click.option("--workflow", default="evals.yml", show_default=True, help="The file that Run starts.")
@click.option("--max-upload", type=click.IntRange(1), default=100, show_default=True, help="MiB, zipped.")
@_data_option
def command(host: str, port: int, repository: str | None, workflow: str, max_upload: int) -> None:
    """Show the runs over time, in a browser."""
    if click.get_current_context().invoked_subcommand:
        return
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise EvalkitError(
            "The dashboard is an optional extra, and is not installed. "
            'In a checkout of evalkit, run: pip install ".[dashboard]"'
        )
    from evalkit.dashboard.acting import Acting
    from evalkit.dashboard.keys import Keys
    from evalkit.dashboard.repository import Repository
    from evalkit.dashboard.server import serve
    from evalkit.dashboard.store import Store

    source = Repository(repository) if repository else None
    database = _database()
    acting = Acting(Store(database), Keys(database), max_upload * MIB, source, Path(workflow).name)
    try:
        serve(acting, Path.cwd(), host, port, _say)
    except KeyboardInterrupt:
        click.echo("Stopped.")


@command.command("import")
@click.argument("repository", metavar="OWNER/NAME")
@click.option("--limit", type=click.IntRange(1), default=200, show_default=True, help="Newest artifacts.")
@_data_option
def import_artifacts(repository: str, limit: int) -> None:
    """Store the runs in a repository's artifacts. Needs GITHUB_TOKEN."""
    from evalkit.dashboard.repository import Repository
    from evalkit.dashboard.store import Store

    _say(str(Repository(repository).import_artifacts(Store(_database()), limit)))


@command.command()
@click.argument("references", metavar="RUN...", nargs=-1, required=True)
@_data_option
def add(references: tuple[str, ...]) -> None:
    """Store runs from folders or zips outside .evalkit/runs."""
    from evalkit.dashboard.store import Store
    from evalkit.runs.archive import pack
    from evalkit.runs.locate import locate

    store = Store(_database())
    for reference in references:
        with store.scratch() as scratch:
            pack(locate(reference, Path.cwd()), scratch / "run.zip")
            name, is_new = store.receive(scratch / "run.zip", "added")
        _say(f"Stored {name}." if is_new else f"{name} was stored already.")


@command.command()
@click.argument("run_id")
@_data_option
def remove(run_id: str) -> None:
    """Delete a stored run. A local one comes back until its folder is deleted."""
    from evalkit.dashboard.store import Store

    Store(_database()).remove(run_id)
    _say(f"Removed {run_id}.")


@command.group()
@_data_option
def keys() -> None:
    """Create, list and revoke keys."""


@keys.command()
@click.argument("name")
@click.option(
    "--role",
    type=click.Choice(["upload", "read", "run"]),
    required=True,
    help="upload: sends runs, and cannot read. read: signs in. run: also uses Run and Import.",
)
@_data_option
def create(name: str, role: str) -> None:
    """Print a new key. The first read or run key turns sign-in on."""
    click.echo(_keys().create(name, role))
    click.echo("Keep it now: only its hash is stored.", err=True)


@keys.command("list")
@_data_option
def list_keys() -> None:
    """Show each key's name, role and state."""
    for key in _keys().listing():
        state = "revoked" if key["revoked"] else "created"
        day = time.strftime("%Y-%m-%d", time.gmtime(key[state]))
        _say(f"{key['name']:<24} {key['role']:<7} {state} {day}")


@keys.command()
@click.argument("name")
@_data_option
def revoke(name: str) -> None:
    """End a key and its sessions, at once."""
    _keys().revoke(name)
    _say(f"Revoked {name}.")
