"""`evalkit init`: a first suite and its workflow."""

from importlib.resources import files
from pathlib import Path

import click

from evalkit.errors import EvalkitError

_STARTER = {
    "evals/support.eval.yaml": "support.eval.yaml",
    "evals/support.jsonl": "support.jsonl",
    "evals/support_agent.py": "support_agent.py",
    ".github/workflows/evals.yml": "workflow.yml",
}
_NEXT_STEPS = """
Next:
  evalkit run        runs the suite; it needs no key
  evalkit baseline   pins that run as the one to compare with
Then delete a line of POLICY in evals/support_agent.py and run again, to see a regression caught."""


@click.command("init")
@click.argument("folder", default=".", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write a first suite and a GitHub workflow.

    They go into FOLDER (default: this one), which should be the repository's root. Nothing is overwritten.
    """
    written = [_write(folder / target, source) for target, source in _STARTER.items()]
    if all(written[:3]):
        click.echo(_NEXT_STEPS)


def _write(path: Path, source: str) -> bool:
    if path.exists() or path.is_symlink():
        click.echo(f"Kept  {path} (it already exists)")
        return False
    content = files("evalkit.spec").joinpath("starter", source).read_bytes()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise EvalkitError(f"{path}: cannot be written: {error.strerror} ({error.filename}).") from None
    click.echo(f"Wrote {path}")
    return True
