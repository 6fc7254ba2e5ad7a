"""Runs suites at the base commit, there and then."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import msgspec

from evalkit.environment import REQUIREMENTS_VARIABLE
from evalkit.environment.dependencies import python_with_dependencies
from evalkit.errors import EvalkitError
from evalkit.github import runner
from evalkit.github.base_commit import Base
from evalkit.github.checkout import check_out, variables_moved
from evalkit.github.job import Job
from evalkit.reports import wording
from evalkit.reports.progress import Progress
from evalkit.runner.execute import execute
from evalkit.runner.options import RunOptions
from evalkit.runner.prepare import prepared
from evalkit.runs.eligibility import usable_suites
from evalkit.runs.info import describe_run
from evalkit.runs.records import INTERRUPTED
from evalkit.runs.run import Run
from evalkit.scratch import scratch_folder
from evalkit.spec.discovery import DEFAULT_FOLDER, find_specs
from evalkit.spec.files import shown
from evalkit.spec.load import load_suite
from evalkit.spec.suite import Suite
from evalkit.text import preview


class BaseRunner:
    """`options` and `suites` are the change's. No suite runs twice."""

    def __init__(self, job: Job, base: Base, options: RunOptions, suites: list[Suite]) -> None:
        self._job, self._base, self._options, self._suites = job, base, options, suites
        self._tried: set[str] = set()
        self.notes: list[str] = []
        self.spent_usd = 0.0
        self.failed = False  # for a suite that is not new

    def untried(self, suites: Sequence[Suite]) -> list[Suite]:
        return [suite for suite in suites if suite.name not in self._tried]

    def run(self, suites: Sequence[Suite], after: Run | None = None) -> list[Run]:
        """Returns the runs that can be baselines. `after`: the change's own run, if that came first."""
        self._tried.update(suite.name for suite in suites)
        counterparts = {suite.name: found for suite in suites if (found := self._counterpart(suite))}
        if counterparts and after is None:
            # A mistake in the change must show before the base commit's calls are paid for.
            runnable = asyncio.run(_runnable(self._options))
            counterparts = {name: found for name, found in counterparts.items() if name in runnable}
        if not counterparts:
            return []
        runner.say(f"Running the base commit, {self._base.sha[:7]}, for a baseline.")
        with variables_moved(self._job.top, self._checkout):
            return self._execute(list(counterparts.values()), _spent_usd(after) if after else 0)

    @cached_property
    def _checkout(self) -> Path:
        try:
            return check_out(self._job.github, self._base.sha)
        except EvalkitError as error:
            raise EvalkitError(f"The base commit could not be fetched. {error}") from None

    @property
    def _root(self) -> Path:
        return self._checkout / self._options.root.relative_to(self._job.top)

    @cached_property
    def _specs(self) -> dict[str, Suite | EvalkitError]:
        """The base commit's, by path. Each stands alone: the change may be what adds or mends another."""
        specs: dict[str, Suite | EvalkitError] = {}
        root = self._root  # a failure to fetch must not pass for a pattern that matches nothing
        for pattern in (*(self._options.paths or [DEFAULT_FOLDER]), *(s.shown_path for s in self._suites)):
            with suppress(EvalkitError):
                for path in find_specs([pattern], root):
                    if (name := shown(path, root)) not in specs:
                        specs[name] = _load(path, name)
        return specs

    def note_vanished_suites(self) -> None:
        kept = [self._same_suite(suite) for suite in self._suites]
        for spec in self._specs.values():
            if isinstance(spec, Suite) and spec not in kept:
                self.notes.append(
                    f"The suite {spec.name} has vanished since the base commit: nothing checks it."
                )

    def _same_suite(self, suite: Suite) -> Suite | EvalkitError | None:
        """By its name, else by its file: either may have changed."""
        named = (spec for spec in self._specs.values() if isinstance(spec, Suite) and spec.name == suite.name)
        return next(named, self._specs.get(suite.shown_path))

    def _counterpart(self, suite: Suite) -> Suite | None:
        """None for a new suite, or one that cannot run there."""
        found = self._same_suite(suite)
        if isinstance(found, EvalkitError):
            self._fail([suite.name], str(found))
        elif found and found.spec.agent.http:
            self._fail([suite.name], "Its agent is a server, which would answer for both commits alike.")
        else:
            return found
        return None

    def _execute(self, suites: list[Suite], spent_by_change: float) -> list[Run]:
        budget = budget_left(self._options.max_cost, self.spent_usd + spent_by_change)
        try:
            run = execute(self._options_for(suites, budget), Progress(verbose=False))
        except EvalkitError as error:
            if isinstance(error.__context__, asyncio.CancelledError):
                raise KeyboardInterrupt from None
            if len(suites) > 1:
                return [run for suite in suites for run in self._execute([suite], spent_by_change)]
            self._fail([suites[0].name], str(error))
            return []
        if run.plan.stopped == INTERRUPTED:
            raise KeyboardInterrupt
        self.spent_usd += _spent_usd(run)
        usable = usable_suites(run)
        if unusable := list(dict.fromkeys(plan.name for plan in run.plan.suites if plan.key not in usable)):
            reasons = (reason.rule.message for reason in wording.reasons(run.summary))
            self._fail(unusable, run.summary.stopped or next(reasons, "It was skipped."))
        return [run] if usable else []

    def _options_for(self, suites: list[Suite], budget: float | None) -> RunOptions:
        # A file that the change adds is not there yet.
        requirements = os.environ[REQUIREMENTS_VARIABLE]
        missing = requirements not in ("auto", "none") and not (self._root / requirements).exists()
        info = msgspec.structs.replace(
            describe_run(self._root),
            commit=self._base.sha,
            branch=self._base.branch,
            repository=self._job.repository.full_name,
        )
        return replace(
            self._options,
            paths=tuple(suite.shown_path for suite in suites),
            root=self._root,
            out=scratch_folder(),
            python=python_with_dependencies(self._root, "auto") if missing else None,
            max_cost=budget,
            on_base_branch=True,
            info=info,
        )

    def _fail(self, names: list[str], cause: str) -> None:
        self.failed = True
        note = f"The base commit, `{self._base.sha[:7]}`, gives no baseline for `{'`, `'.join(names)}`."
        runner.say(f"{note} {cause}")
        # The cause may quote a row.
        self.notes.append(note if self._options.scores_only else f"{note} {preview(cause, 400)}")


async def _runnable(options: RunOptions) -> set[str]:
    async with prepared(options) as jobs:
        return {job.suite.name for job in jobs if not job.missing_secret}


def _spent_usd(run: Run) -> float:
    return sum((suite.agent_usd or 0) + (suite.judge_usd or 0) for suite in run.summary.suites)


def budget_left(max_cost: float | None, spent: float) -> float | None:
    if max_cost is not None and spent >= max_cost:
        raise EvalkitError(
            f"`max-cost` of ${max_cost:g} was reached, the base commit's run included. Raise it."
        )
    return None if max_cost is None else max_cost - spent


def _load(path: Path, shown_path: str) -> Suite | EvalkitError:
    try:
        return load_suite(path, shown_path)
    except EvalkitError as error:
        return error
