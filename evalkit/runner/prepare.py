"""Loads and checks everything that can be checked before a call is paid for."""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import replace
from functools import cache

from evalkit import masking
from evalkit.agents.base import Agent
from evalkit.agents.host import Host
from evalkit.agents.kinds import build_agent
from evalkit.agents.python_functions import Scorers, yielded_rows
from evalkit.assertions.base import Services
from evalkit.environment import agent_python
from evalkit.errors import EvalkitError, MissingSecret, Problems
from evalkit.llm.cache import Cache
from evalkit.llm.models import Models
from evalkit.llm.prices import Prices
from evalkit.llm.providers import agent_model
from evalkit.runner.job import Job
from evalkit.runner.options import RunOptions
from evalkit.runner.selection import check_variants, nothing_selected, selected_rows, selected_variants
from evalkit.runs.log import AgentLog
from evalkit.spec.binding import bind
from evalkit.spec.datasets import Dataset, load_dataset
from evalkit.spec.load import load_suites
from evalkit.spec.sections import DatasetSpec
from evalkit.spec.suite import Suite


@asynccontextmanager
async def prepared(options: RunOptions, log: AgentLog | None = None) -> AsyncIterator[list[Job]]:
    """The problems of all suites are reported together."""
    masking.secrets.cache_clear()
    suites = load_suites(options.paths, options.root)
    check_variants(suites, options)
    host = Host(
        options.root,
        cache(lambda: options.root / options.python if options.python else agent_python(options.root)),
        (log or AgentLog()).write,
        rehearsal=options.dry_run,
    )
    async with AsyncExitStack() as stack:
        models = Models(Cache.disabled())
        stack.push_async_callback(models.close)
        loaders = [_Loader(suite, options, host, models, stack) for suite in suites]
        problems: list[str] = []
        # Step by step, so that all workers start up while the datasets are read.
        for step in (_Loader.launch, _Loader.read, _Loader.start):
            for loader in loaders:
                if loader.active:
                    with loader.collecting(problems):
                        await step(loader)
        if problems:
            raise Problems(problems)
        jobs = [job for loader in loaders for job in loader.jobs()]
        if not jobs:
            raise nothing_selected(options)
        yield jobs


class _Loader:
    def __init__(
        self, suite: Suite, options: RunOptions, host: Host, models: Models, stack: AsyncExitStack
    ) -> None:
        self._suite, self._options, self._host, self._stack = suite, options, host, stack
        self._scorers = Scorers(suite, host)
        stack.callback(self._scorers.close)
        self._services = Services(suite, models, Prices(suite.spec.prices, options.root), self._scorers.call)
        self._agent = Agent()
        self._variants = selected_variants(suite, options)
        self._jobs: list[Job] = []
        self._missing_secret = ""
        self.active = bool(self._variants)

    @contextmanager
    def collecting(self, problems: list[str]) -> Iterator[None]:
        try:
            yield
        except EvalkitError as error:
            if isinstance(error, MissingSecret) and self._options.without_secrets != "refuse":
                self._missing_secret = self._missing_secret or str(error)  # the rest is still checked
            else:
                self.active = False
                problems += error.problems if isinstance(error, Problems) else [str(error)]

    async def launch(self) -> None:
        if unset := [name for name in self._suite.spec.env if not os.environ.get(name)]:
            raise MissingSecret(
                f"{self._suite.where('env')}: the suite needs {', '.join(unset)}, which is not set."
                " Set it in the environment; in a workflow, under the step's `env`."
            )
        self._agent = build_agent(self._services, self._host)
        self._stack.push_async_callback(self._agent.close)

    async def read(self) -> None:
        suite, options = self._suite, self._options
        source, yielded = suite.spec.dataset, None
        if isinstance(source, DatasetSpec) and source.python and not options.dataset:
            if self._missing_secret:  # the function may be what needs it
                self.active = False
                return
            take = None if suite.spec.agent.recorded else source.take  # there, a row spans several lines
            yielded = await yielded_rows(suite, self._host, source.python, take)
        dataset = load_dataset(suite, options.root, override=options.dataset, yielded=yielded)
        rows = selected_rows(dataset.rows, options)
        self.active = bool(rows)
        for variant in self._variants if rows else ():
            bound = bind(suite, replace(dataset, rows=rows), variant)
            assertions = {row.id: checks for row, checks in zip(rows, bound, strict=True)}
            self._jobs.append(Job(self._services, variant, dataset, rows, assertions, self._agent))

    async def start(self) -> None:
        if self._missing_secret:
            return
        checks = [check for job in self._jobs for check in job.awaited_checks]
        for entry in dict.fromkeys(entry for check in checks for entry in check.python_entries()):
            await self._scorers.load(entry)
        await self._agent.start(self._jobs[0].rows)
        for job in self._jobs:
            if self._suite.spec.agent.model:
                model = agent_model(self._suite.spec.agent, job.variant)
                self._services.models.require(model, self._suite.where("agent", "model"))
            for model in job.grading_models:
                self._services.models.require(model, self._suite.where("judge"))

    def jobs(self) -> list[Job]:
        if not self._missing_secret:
            return self._jobs
        unread = Dataset(self._suite.path, self._suite.shown_path, [])
        jobs = self._jobs or [Job(self._services, variant, unread, [], {}) for variant in self._variants]
        return [replace(job, missing_secret=self._missing_secret) for job in jobs]
