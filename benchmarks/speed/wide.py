"""Times every feature on a small and a large input: python -m benchmarks.speed.wide

--image adds the container and the action. That needs what benchmarks/container.py needs.
"""

import os
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.speed.cases import Case, cases
from benchmarks.speed.judge_server import JudgeServer
from benchmarks.speed.timing import Timing, print_header, print_row, timed
from tests.support.github.engine import Engine, find_engine
from tests.support.github.runner import Runner, push
from tests.support.github.server import GitHubServer

IMAGE = "localhost/evalkit-benchmark"
SMALL = 10
GROWTH = (1_000, 10_000, 100_000)


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)


def as_command(case: Case, rows: int, engine: Engine | None = None) -> Timing:
    with TemporaryDirectory() as name:
        folder = Path(name)
        evalkit: Sequence[object] = [Path(sys.executable).with_name("evalkit")]
        if engine:
            evalkit = engine.run_command("--volume", f"{folder}:/workspace", IMAGE)
        environment = {"PATH": os.environ["PATH"]}
        write(folder, case.files(rows))
        for command in case.before:
            timed([*evalkit, *command], folder, environment)
        write(folder, case.edit)
        return timed([*evalkit, *case.command], folder, environment, case.exit_code)


def as_action(case: Case, rows: int, engine: Engine) -> float:
    """A repository's first push."""
    with GitHubServer() as hub, TemporaryDirectory() as folder:
        action, trigger = Runner(hub, Path(folder), engine, IMAGE), push(hub, case.files(rows))
        home = action.check_out(trigger.sha)
        start = time.perf_counter()
        action(trigger, expect=0, home=home)
        return time.perf_counter() - start


def print_features(only: str, engine: Engine | None) -> None:
    through_image = ("Container", "Action") if engine else ()
    print_header(f"Seconds, for {SMALL} rows / for the large size", "Large", "CLI", "MiB", *through_image)
    for case in cases(JudgeServer(seconds=0).url):
        if only.lower() not in case.name.lower():
            continue
        sizes = SMALL, case.large
        small, large = (as_command(case, rows) for rows in sizes)
        cells = [f"{small.seconds:.2f} / {large.seconds:.2f}", f"{large.mib:.0f}"]
        if engine:
            cells.append(" / ".join(f"{as_command(case, rows, engine).seconds:.1f}" for rows in sizes))
            is_plain_run = case.command == ("run",)
            cells.append(
                " / ".join(f"{as_action(case, n, engine):.1f}" for n in sizes if is_plain_run) or "–"
            )
        print_row(case.name, f"{case.large:,}", *cells)


def print_growth() -> None:
    print_header("Rows × 3, with a baseline", "Seconds / peak MiB", "µs a sample")
    case = next(case for case in cases("") if "with a baseline" in case.name)
    for rows in GROWTH:
        timing = as_command(case, rows)
        print_row(f"{rows:,}", timing, f"{timing.seconds / rows / 3 * 1e6:.0f}")


@click.command(help=__doc__)
@click.option("--only", default="", help="Only features with this in their name, or `growth`.")
@click.option("--image", is_flag=True, help="Also through the container and the action.")
def main(only: str, image: bool) -> None:
    engine = (find_engine() or sys.exit("There is no container engine.")) if image else None
    if engine:
        engine.build(IMAGE)
    if only != "growth":
        print_features(only, engine)
    if only in ("", "growth"):
        print()
        print_growth()


if __name__ == "__main__":
    main()
