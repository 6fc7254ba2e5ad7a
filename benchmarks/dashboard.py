"""Times each page of the dashboard with many stored runs, and the writing of report.html.

python -m benchmarks.dashboard [--runs 1000] [--rows 200]
"""

import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import httpx

from benchmarks.dashboard_runs import row_id, write_run
from evalkit.reports.html import write_html

TARGET_MS = 300
REPEATS = 10


def chance(row: int) -> float:
    """A tenth of the rows always fail, and a fifth are flaky."""
    return (0.0, 0.5, 0.8)[row % 10] if row % 10 < 3 else 1.0


def page_requests(attempt: int) -> dict[str, list[str]]:
    """What each page asks for. Each attempt takes other runs, so that no comparison comes from the cache."""
    run, other = f"run-{attempt + REPEATS}", f"run-{attempt}"
    return {
        "Trends": ["/", "/api/suites"],
        "Trends, all branches": ["/", "/api/suites?branch=*"],
        "A suite, with its flakiest rows": ["/suites/1", "/api/suites/1"],
        "A row's history": ["/suites/1/row", f"/api/suites/1/row?branch=*&row={row_id(attempt)}"],
        "Runs": ["/runs", f"/api/runs?page={attempt}"],
        "A run's report": [f"/runs/{run}", f"/api/runs/{run}", f"/api/runs/{run}/report"],
        "Two runs compared": ["/compare", f"/api/runs/{run}", f"/api/runs/{run}/report?baseline={other}"],
    }


def time_pages(url: str) -> bool:
    times: dict[str, list[float]] = {}
    with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        for attempt in range(REPEATS):
            for page, paths in page_requests(attempt).items():
                start = time.perf_counter()
                for path in ["/api/session", *paths]:
                    client.get(path).raise_for_status()
                times.setdefault(page, []).append((time.perf_counter() - start) * 1000)
    print("| Page | Median, ms | Slowest, ms |\n|---|---|---|")
    for page, taken in times.items():
        print(f"| {page} | {statistics.median(taken):.0f} | {max(taken):.0f} |")
    return all(max(taken) <= TARGET_MS for taken in times.values())


def time_reports(folder: Path) -> None:
    print("\n| Rows × 3 samples | CPU, ms | µs a sample | report.html, MB |\n|---|---|---|---|")
    for rows in 1, 1000, 10_000, 100_000:
        run = write_run(folder / f"report-{rows}", time.time(), chance, rows=rows)
        start = time.process_time()
        write_html(run, folder / "report.html")
        taken, size = time.process_time() - start, (folder / "report.html").stat().st_size
        print(f"| {rows:,} | {taken * 1000:,.0f} | {taken / rows / 3 * 1e6:.1f} | {size / 1e6:.1f} |")


@click.command(help=__doc__)
@click.option("--runs", type=click.IntRange(2 * REPEATS), default=1000)
@click.option("--rows", type=click.IntRange(REPEATS), default=200)
def main(runs: int, rows: int) -> None:
    with TemporaryDirectory() as scratch:
        root, now = Path(scratch), time.time()
        for number in range(runs):
            folder = root / ".evalkit" / "runs" / f"run-{number}"
            branch = "main" if number % 4 else f"change-{number}"
            write_run(folder, now - (runs - number) * 3600, chance, rows=rows, branch=branch)
        command = [sys.executable, "-m", "evalkit", "dashboard", "--port", "0"]
        start = time.perf_counter()
        with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                url = next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))
                print(f"The first start, with {runs:,} runs to read: {time.perf_counter() - start:.1f} s\n")
                met = time_pages(url)
            finally:
                server.terminate()
        time_reports(root)
    print(f"\nEvery page within {TARGET_MS} ms: {'yes' if met else 'NO'}")
    sys.exit(not met)


if __name__ == "__main__":
    main()
