"""Prints the tables of docs/gate-accuracy.md."""

import gc
from collections.abc import Iterable, Iterator
from pathlib import Path

import click

from benchmarks.gate import profiles, simple
from benchmarks.gate.measure import GATES, measure, unlucky_share
from benchmarks.gate.profiles import UNCHANGED, Profile


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def header(*titles: str) -> str:
    return f"\n{line(titles)}\n|{'---|' * len(titles)}"


def results(profile: Profile, pull_requests: int) -> Iterator[str]:
    cells = measure(profile, pull_requests)
    for change in (UNCHANGED, *profile.changes):
        shares = [
            f"{cells.blocked[change, gate] / pull_requests:.1%}" if (change, gate) in cells.blocked else "–"
            for gate in (*simple.NAMES, *GATES)
        ]
        calls = " / ".join(f"{cells.calls_a_row[change, gate] / pull_requests:.2f}" for gate in profile.gates)
        title = f"**{profile.name}**: {change}" if change == UNCHANGED else f"… {change}"
        yield line([title, *shares, calls])


def unlucky(profile: Profile, baselines: int) -> str:
    shares = [unlucky_share(profile, gate, baselines) for gate in ("Default", "Pooled")]
    return line([profile.name, *(f"{share:.1%}" for share in shares)])


@click.command()
@click.option("--trials", type=click.Path(exists=True, path_type=Path), help="Real agents' passes, as JSONL.")
@click.option("--pull-requests", default=1000, show_default=True, help="In each cell.")
@click.option("--baselines", default=300, show_default=True, help="For the share of unlucky ones.")
@click.option("--only", default="", help="Only profiles with this in their name.")
def main(trials: Path | None, pull_requests: int, baselines: int, only: str) -> None:
    real = list(profiles.real(trials)) if trials else []
    if not trials:
        click.echo("Skipping the real agents: no --trials.", err=True)
    click.echo(header("Change", *simple.NAMES, *GATES, "Calls a row"))
    for profile in (each for each in (*real, *profiles.synthetic()) if only in each.name):
        click.echo("\n".join(results(profile, pull_requests)))
    click.echo(header("Unlucky baselines", "Default", "Pooled"))
    for profile in (each for each in real if each.changes and only in each.name):
        click.echo(unlucky(profile, baselines))


if __name__ == "__main__":
    gc.disable()  # nothing here makes cycles, and searching for them takes a third of the time
    main()
