"""`evalkit.run(...)`: the `run` command, from Python."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Event
from typing import Literal

from evalkit.errors import EvalkitError
from evalkit.masking import secrets
from evalkit.runner.execute import execute
from evalkit.runner.options import RunOptions
from evalkit.runner.references import resolve_baselines
from evalkit.runs.run import Run
from evalkit.runs.summary import Summary

__all__ = ["EvalkitError", "Summary", "execute_embedded", "run"]

StrPath = str | os.PathLike[str]


def run(
    *paths: StrPath,
    root: StrPath | None = None,
    out: StrPath | None = None,
    baseline: StrPath | Iterable[StrPath] | None = None,
    python: StrPath | None = None,
    samples: int | Literal["auto"] | None = None,
    concurrency: int | None = None,
    filter: str | None = None,
    tags: str | Iterable[str] = (),
    variants: str | Iterable[str] = (),
    dataset: StrPath | None = None,
    min_score: float | None = None,
    min_pass_rate: float | None = None,
    max_regressions: int | None = None,
    max_cost: float | None = None,
    dry_run: bool = False,
    resume: bool = False,
    scores_only: bool = False,
    use_cache: bool = True,
) -> Summary:
    """Runs specs (files, folders or globs; by default those in evals/) and writes the run folder.

    Paths are relative to `root`, by default the working directory. The other arguments are the flags of
    `evalkit run`. A failed gate is the summary's `verdict`; EvalkitError means that nothing could start.
    """
    folder = Path(root or ".").absolute()
    options = RunOptions(
        paths=_texts(paths),
        root=folder,
        out=None if out is None else folder / out,
        baselines=resolve_baselines(_texts(() if baseline is None else baseline), folder),
        python=None if python is None else Path(python),
        samples=samples,
        concurrency=concurrency,
        filter=filter,
        tags=_texts(tags),
        variants=_texts(variants),
        dataset=None if dataset is None else folder / dataset,
        min_score=min_score,
        min_pass_rate=min_pass_rate,
        max_regressions=max_regressions,
        max_cost=max_cost,
        dry_run=dry_run,
        resume=resume,
        scores_only=scores_only,
        use_cache=use_cache,
    )
    return execute_embedded(options).summary


def execute_embedded(options: RunOptions) -> Run:
    """In a thread of its own, since the calling program may have an event loop and signal handlers."""
    secrets.cache_clear()  # it may also have set a key since the last run
    stop = Event()
    with ThreadPoolExecutor(1, "evalkit") as thread:
        try:
            return thread.submit(execute, replace(options, stop=stop)).result()
        finally:
            stop.set()  # after Ctrl-C, leaving the block then waits only for the reports


def _texts(given: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    if isinstance(given, str | os.PathLike):
        return (os.fspath(given),)
    return tuple(os.fspath(each) for each in given)
