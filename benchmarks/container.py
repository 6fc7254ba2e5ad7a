"""Measures the image's cold build, its size, and what the action adds to a run.

    python -m benchmarks.container [--repeats N]

It needs docker, or podman with tests/support/github/stand_in_base.sh. GitHub is the tests' local server,
so each REST call would add its round trip to these figures.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from tests.support.github.engine import Engine, find_engine
from tests.support.github.projects import agent, project
from tests.support.github.runner import Runner, pull_request, push
from tests.support.github.server import GitHubServer

IMAGE = "localhost/evalkit-benchmark"


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def compare(engine: Engine, rows: int, repeats: int) -> str:
    """A pull request in the image: the command line with its baseline on disk, against the whole action."""
    with GitHubServer() as hub, tempfile.TemporaryDirectory() as folder:
        action = Runner(hub, Path(folder), engine, IMAGE)
        action(push(hub, project(rows=[f"row-{number}" for number in range(rows)])), expect=0)
        (baseline,) = hub.artifacts.values()
        pull = hub.open_pull(agent(version="v2"))
        command = ("run", "--baseline", "baseline.zip", "--out", "out")

        def once(arguments: tuple[str, ...]) -> float:
            trigger = pull_request(hub, pull)
            home = action.check_out(trigger.sha)
            (home / "workspace/baseline.zip").write_bytes(baseline.content)
            hub.api.requests.clear()
            return seconds(lambda: action(trigger, expect=0, home=home, arguments=arguments))

        alone, whole = map(median, zip(*((once(command), once(())) for _ in range(repeats)), strict=True))
        return (
            f"| {rows:,} | {alone:.2f} s | {whole:.2f} s | {whole - alone:.2f} s | {len(hub.api.requests)} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    engine = find_engine() or sys.exit("There is no Docker engine, and no podman with a base image.")
    engine.build(IMAGE)  # fetches the base
    print(f"Cold build on a ready base: {seconds(lambda: engine.build(IMAGE, '--no-cache')):.1f} s")
    whole, base = engine.size(IMAGE) / 1e6, engine.size(engine.base) / 1e6
    print(f"Size: {whole:.0f} MB, of which {whole - base:.0f} MB is on top of the base\n")
    print("| Rows, 3 samples each | `evalkit run` | The action | Added | REST calls |\n|---|---|---|---|---|")
    for rows in (1, 1_000, 10_000):
        print(compare(engine, rows, repeats), flush=True)


if __name__ == "__main__":
    main()
