"""evalkit beside pydantic-evals and deepeval: python -m benchmarks.speed.versus

The peers are installed into .venv-peers. They call home, so everything then runs in a network namespace
that has only loopback (Linux, with `unshare` and `ip`).
"""

import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from uv import find_uv_bin

from benchmarks.speed.judge_server import JudgeServer
from benchmarks.speed.timing import Timing, median, print_header, print_row, timed

PEERS = Path(__file__).parent / "peers"
REPOSITORY = Path(__file__).parents[2]
PEERS_ENVIRONMENT = REPOSITORY / ".venv-peers"
EVALKIT = Path(sys.executable).with_name("evalkit")
MODEL = "gpt-4.1-mini"
CRITERIA = "The answer says when the order ships, and promises nothing else."
TEXT_CHECKS = [{"contains": "{{ expected }}"}, {"not_contains": "sorry"}, {"matches": r"\d+ working days"}]
TELEMETRY_OFF = {
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "ERROR_REPORTING": "0",
    "LOGFIRE_SEND_TO_LOGFIRE": "false",
}


@dataclass(frozen=True)
class Workload:
    name: str
    rows: int
    samples: int = 3
    concurrency: int = 16
    judged: bool = False


WORKLOADS = (
    Workload("1 row", 1, samples=1),
    Workload("1,000 rows × 3", 1_000),
    Workload("10,000 rows × 3", 10_000),
    Workload("200 rows × 3, judged", 200, concurrency=32, judged=True),
)


def order_rows(count: int) -> list[dict[str, str]]:
    return [
        {"id": f"o{n}", "input": f"When will you send order A{n}", "expected": f"A{n}"} for n in range(count)
    ]


class Bench:
    def __init__(self, workload: Workload, folder: Path, judge: JudgeServer) -> None:
        self._workload, self._folder, self._judge = workload, folder, judge
        self.calls: dict[str, str] = {}
        shutil.copytree(PEERS, folder, dirs_exist_ok=True)
        (folder / "rows.jsonl").write_text(
            "".join(json.dumps(row) + "\n" for row in order_rows(workload.rows))
        )
        (folder / "workload.json").write_text(
            json.dumps({**vars(workload), "model": MODEL, "criteria": CRITERIA})
        )
        spec = {
            "agent": {"python": "agent.py:answer"},
            "dataset": "rows.jsonl",
            "samples": workload.samples,
            "concurrency": workload.concurrency,
            "judge": {"model": f"openai/{MODEL}", "api_base": judge.url},
            "assertions": [{"judge": CRITERIA}] if workload.judged else TEXT_CHECKS,
        }
        (folder / "orders.eval.yaml").write_text(json.dumps(spec))
        delay = "0.2" if workload.judged else "0"
        self._env = {"HOME": str(folder), "JUDGE_URL": judge.url, "AGENT_SECONDS": delay, **TELEMETRY_OFF}

    def run(self, tool: str) -> Timing:
        self._judge.prompt_sizes.clear()
        timing, passed = self._evalkit(tool) if tool.startswith("evalkit") else self._peer(tool)
        if passed != self._workload.rows * self._workload.samples:
            raise SystemExit(f"{tool} passed only {passed} samples of {self._workload.name}.")
        sizes = self._judge.prompt_sizes
        self.calls[tool] = f"{len(sizes)} calls" + (f" of {sum(sizes) // len(sizes)} bytes" if sizes else "")
        return timing

    def _evalkit(self, tool: str) -> tuple[Timing, int]:
        shutil.rmtree(self._folder / ".evalkit", ignore_errors=True)  # the local cache
        options = ["--out", "main"] if tool == "evalkit" else ["--out", "change", "--baseline", "main"]
        timing = timed([EVALKIT, "run", "orders.eval.yaml", *options], self._folder, self._env)
        (suite,) = json.loads((self._folder / options[1] / "summary.json").read_bytes())["suites"]
        return timing, sum(row["passed"] for row in suite["rows"])

    def _peer(self, tool: str) -> tuple[Timing, int]:
        script = f"with_{tool.replace('-', '_')}.py"
        timing = timed([PEERS_ENVIRONMENT / "bin/python", script], self._folder, self._env)
        return timing, int((self._folder / "passed").read_text())


def compare(repeats: int) -> None:
    judge, peers = JudgeServer(seconds=0.3), ("pydantic-evals", "deepeval")
    print_header("Seconds / peak MiB", *peers, "evalkit", "Times as fast as the fastest peer")
    for workload in WORKLOADS:
        ours = ("evalkit", "evalkit again") if workload.judged else ("evalkit",)
        with TemporaryDirectory() as folder:
            bench = Bench(workload, Path(folder), judge)
            rounds = [{tool: bench.run(tool) for tool in (*peers, *ours)} for _ in range(repeats)]
        medians = {tool: median([timings[tool] for timings in rounds]) for tool in rounds[0]}
        fastest = min(medians[peer].seconds for peer in peers)
        for tool, name in zip(ours, (workload.name, "The same, answers unchanged"), strict=False):
            print_row(name, *map(medians.get, (*peers, tool)), f"{fastest / medians[tool].seconds:.1f}")
    print("\nJudge: " + "; ".join(f"{tool}, {calls}" for tool, calls in bench.calls.items()))


@click.command(help=__doc__)
@click.option("--repeats", default=3, show_default=True, help="The median of so many runs, taken in turn.")
def main(repeats: int) -> None:
    if [name for _, name in socket.if_nameindex()] == ["lo"] and PEERS_ENVIRONMENT.exists():
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        compare(repeats)
        return
    uv, lock = find_uv_bin(), REPOSITORY / "requirements/peers.txt"
    subprocess.run(
        [uv, "venv", "--quiet", "--allow-existing", "-p", sys.executable, PEERS_ENVIRONMENT], check=True
    )
    subprocess.run(
        [uv, "pip", "sync", "--quiet", "--compile-bytecode", "-p", PEERS_ENVIRONMENT, lock], check=True
    )
    again = [sys.executable, "-m", "benchmarks.speed.versus", *sys.argv[1:]]
    os.execvp("unshare", ["unshare", "--net", "--map-root-user", *again])


if __name__ == "__main__":
    main()
