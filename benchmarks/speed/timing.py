"""Wall time and peak memory of a whole command, its child processes included."""

import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from evalkit.agents.process_group import descendants


@dataclass(frozen=True, order=True)
class Timing:
    seconds: float
    mib: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} / {self.mib:.0f}"


def timed(command: Sequence[object], folder: Path, env: dict[str, str], expect: int = 0) -> Timing:
    peaks: dict[int, int] = {}
    ended = threading.Event()

    def watch(leader: int) -> None:
        while not ended.wait(0.03):
            for process in (leader, *descendants(leader)):
                with suppress(OSError, IndexError):
                    status = Path(f"/proc/{process}/status").read_text()
                    peaks[process] = int(status.split("VmHWM:")[1].split()[0])
            alive = {leader, *descendants(leader)}
            peaks[0] = max(peaks.get(0, 0), sum(peaks.get(process, 0) for process in alive))

    with TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=folder, env=env, stdout=output, stderr=output)
        watcher = threading.Thread(target=watch, args=(process.pid,))
        watcher.start()
        process.wait()
        seconds = time.perf_counter() - start
        ended.set()
        watcher.join()
        if process.returncode != expect:
            output.seek(0)
            raise SystemExit(f"{command} exited {process.returncode}:\n{output.read().decode()[-3000:]}")
    return Timing(seconds, peaks.get(0, 0) / 1024)


def median(timings: Sequence[Timing]) -> Timing:
    return sorted(timings)[len(timings) // 2]


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print_row(*cells)
    print("|" + "---|" * len(cells))
