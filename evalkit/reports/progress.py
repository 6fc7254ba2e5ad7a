"""What standard error shows while a run is under way."""

import sys
import threading
import time
from collections import Counter

from evalkit.reports import examples, figures, wording
from evalkit.reports.console import Console, Style, Styled
from evalkit.reports.escaping import one_line
from evalkit.response import Response
from evalkit.runner.options import Listener
from evalkit.runs.records import Plan, RowRecord, Sample
from evalkit.text import counted, preview

REDRAW_SECONDS = 0.1
# A log's lines come at these intervals, each twice the last, so that a long run leaves a short log.
FIRST_LINE_SECONDS, LONGEST_SILENCE = 5.0, 60.0
TEXT_LENGTH = 4000
_BAR = 24
_STYLES: dict[str, Style] = {"passed": "green", "failed": "red", "errored": "yellow", "skipped": "dim"}
_PURPOSES = {"planned": "", "round": ", added round", "confirm": ", re-run", "top_up": ", top-up"}


class Progress(Listener):
    """Samples are only counted as they finish. A thread draws, so a silent agent still shows time passing."""

    def __init__(self, verbose: bool) -> None:
        self._verbose = verbose
        self._out = Console(sys.stderr)
        self._scores_only = True
        self._total = 0
        self._counts = Counter({"passed": 0, "failed": 0, "errored": 0})
        self._confirming = False
        self._retry_cause: str | None = None  # since the last sample
        self._began = time.monotonic()
        self._printing = threading.Lock()
        self._over = threading.Event()

    def started(self, plan: Plan) -> None:
        self._scores_only = plan.scores_only
        self._counts = Counter(dict.fromkeys(self._counts, 0))
        self._total, self._began, self._over = 0, time.monotonic(), threading.Event()
        running = [suite for suite in plan.suites if not (suite.skipped or suite.error)]
        if plan.dry_run or not running:
            return
        what = (
            one_line(wording.suite_label(running[0])) if len(running) == 1 else counted(len(running), "suite")
        )
        shard = f", shard {plan.shard.index} of {plan.shard.count}" if plan.shard else ""
        rows = counted(sum(suite.total_rows for suite in running), "row")
        self._out.line(Styled(f"Running {what}: {rows}{shard}", "dim"))
        threading.Thread(target=self._tick, args=(self._over,), name="progress", daemon=True).start()

    def scheduled(self, count: int) -> None:
        self._total += count

    def finished(self, sample: Sample, row: RowRecord) -> None:
        self._counts[sample.status] += 1
        self._confirming, self._retry_cause = sample.purpose != "planned", None
        if self._verbose:
            with self._printing:
                self._show(sample, row)

    def retrying(self, cause: str) -> None:
        self._retry_cause = cause

    def ended(self) -> None:
        with self._printing:
            self._over.set()
            if self._counts.total():
                self._out.line(
                    Styled(f"Ran {counted(self._counts.total(), 'sample')}: {self._figures()}\n", "dim")
                )
            else:
                self._out.status()

    def warn(self, message: str) -> None:
        with self._printing:
            self._out.field("Warning:", message, "yellow", indent=0, column=9)

    def _tick(self, over: threading.Event) -> None:
        wait = REDRAW_SECONDS if self._out.interactive else FIRST_LINE_SECONDS
        while not over.wait(wait):
            with self._printing:
                if over.is_set():
                    return
                done = self._counts.total()
                text = f"{done:,} of {max(done, self._total):,} samples: {self._figures()}"
                text += ", re-running to be sure" * self._confirming
                if (cause := self._retry_cause) is not None:
                    text += ", retrying" + ("" if self._scores_only else f": {one_line(preview(cause))}")
                if self._out.interactive:
                    self._draw(done, text)
                else:
                    self._out.line(text)
                    wait = min(wait * 2, LONGEST_SILENCE)

    def _draw(self, done: int, text: str) -> None:
        width = self._out.width - 1  # a line that wraps could not be redrawn
        length = min(_BAR, width // 4)
        filled = length * done // max(self._total, done, 1)
        bar = Styled("━" * filled, "green"), Styled("─" * (length - filled), "dim")
        self._out.status(*bar, f" {text}"[: width - length])

    def _figures(self) -> str:
        counts = [f"{count:,} {status}" for status, count in self._counts.items() if count]
        return ", ".join([*counts, figures.duration(time.monotonic() - self._began)])

    def _show(self, sample: Sample, row: RowRecord) -> None:
        out = self._out
        suite = sample.suite if sample.variant is None else f"{sample.suite} [{sample.variant}]"
        score = "" if sample.score is None else f", score {figures.score(sample.score)}"
        out.line(
            Styled(sample.status.upper(), _STYLES[sample.status]),
            Styled(f" {one_line(preview(row.id))}", "bold"),
            f" in {one_line(preview(suite))}, sample {sample.index + 1}{_PURPOSES[sample.purpose]}{score}",
        )
        if not self._scores_only:
            for fact in examples.question(row, TEXT_LENGTH):
                out.field(fact.label, fact.text)
            for label, text in _response(sample.response) if sample.response else ():
                out.field(label, preview(text, TEXT_LENGTH))
            if sample.error:
                out.field("Error", examples.ends(sample.error, TEXT_LENGTH), "red")
        for result in sample.results:
            text = (
                preview(result.name) if self._scores_only else examples.finding(result, TEXT_LENGTH, quote="")
            )
            out.field(result.status.capitalize(), text, _STYLES[result.status])
            if result.reasoning and not self._scores_only:
                out.field("Reasoning", preview(result.reasoning, TEXT_LENGTH))
        out.line()


def _response(response: Response) -> list[tuple[str, str]]:
    model = response.model or "not reported"
    model += f" from {response.provider}" if response.provider else ""
    model += f", after {', '.join(response.failovers)} failed" if response.failovers else ""
    lines = [("Model", model), ("Usage", _usage(response))]
    for call in response.tool_calls or ():
        result = "" if call.result is None else f" → {preview(call.result, 500)}"
        lines.append(("Tool", preview(examples.tool_call(call), 1000) + result))
    return [*lines, ("Output", response.text)]


def _usage(response: Response) -> str:
    usage = response.usage
    tokens = usage and {
        "in": usage.input_tokens,
        "out": usage.output_tokens,
        "read from cache": usage.cache_read_tokens,
        "written to cache": usage.cache_write_tokens,
    }
    parts = [f"{counted(n, 'token')} {kind}" for kind, n in (tokens or {}).items() if n is not None]
    parts = parts or ["tokens not reported"]
    if response.cost_usd is not None:
        parts.append(figures.dollars(response.cost_usd))
    if response.seconds is not None:
        parts.append(figures.duration(response.seconds))
    return ", ".join(parts)
