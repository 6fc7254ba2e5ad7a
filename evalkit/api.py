"""`evalkit.run(...)`: the `run` command, from Python."""

import asyncio
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Literal

from evalkit.masking import secrets
from evalkit.runner.execute import execute
from evalkit.runner.options import RunOptions
from evalkit.runner.references import resolve_baselines
from evalkit.runs.run import Run
from evalkit.runs.summary import Summary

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
    secrets.cache_clear()  # the caller may have set a key since the last run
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
    return execute_anywhere(options).summary


def execute_anywhere(options: RunOptions) -> Run:
    """A run needs an event loop of its own, and a notebook's or a server's thread already has one."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return execute(options)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(execute, options).result()


def _texts(given: StrPath | Iterable[StrPath]) -> tuple[str, ...]:
    if isinstance(given, str | os.PathLike):
        return (os.fspath(given),)
    return tuple(os.fspath(each) for each in given)
