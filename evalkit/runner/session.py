"""A run once its jobs are ready: its folder, its baseline, its samples and its end."""

from contextlib import suppress
from pathlib import Path

from evalkit.llm.cache import Cache
from evalkit.llm.families import same_family
from evalkit.runner.baseline import adopt, attach
from evalkit.runner.budget import Budget
from evalkit.runner.conclude import conclude
from evalkit.runner.estimate import estimate_calls
from evalkit.runner.job import Job
from evalkit.runner.options import Listener, RunOptions
from evalkit.runner.pairing import check_baselines, pair, vanished
from evalkit.runner.planning import plan_run, row_records
from evalkit.runner.resume import check_unchanged, run_to_resume, take_over
from evalkit.runner.scheduler import Scheduler, Work
from evalkit.runs.info import repository_root
from evalkit.runs.locate import RUNS, remember_as_latest
from evalkit.runs.run import CACHE, Run
from evalkit.runs.writer import RunWriter, WriteFailed, check_out_folder


class Session:
    def __init__(self, options: RunOptions, jobs: list[Job], listener: Listener) -> None:
        """Refuses all that it can before it touches the folder."""
        self._options, self._listener = options, listener
        plan = plan_run(jobs, options)
        check_baselines(options.baselines, plan.shard)
        whole = {job.key[0] for job in jobs if len(job.suite.variants) == 1}
        self._pairs = pair(plan, options.baselines, whole)
        adopt(plan, self._pairs, options.on_base_branch)
        plan.notes += vanished(plan, options.baselines, self._pairs, repository_root(options.root))
        self._budget = None if options.max_cost is None else Budget(options.max_cost)
        if self._budget:
            self._budget.check_prices(jobs)
        self._earlier = run_to_resume(options)
        if self._earlier:
            check_unchanged(self._earlier, plan)
            plan.info = options.info or self._earlier.plan.info
        folder: Path = (
            self._earlier.folder if self._earlier else options.root / (options.out or RUNS / plan.info.id)
        )
        check_out_folder(folder, options.baselines)
        self.writer = RunWriter(folder, plan, resume=self._earlier is not None)
        remember_as_latest(folder, options.root)
        self._work = [
            Work(job, self.writer.run.suites[job.key], options.concurrency or job.suite.spec.concurrency)
            for job in jobs
        ]

    async def sample(self) -> None:
        writer, plan = self.writer, self.writer.run.plan
        active = [item for item in self._work if not (item.evidence.plan.skipped or item.evidence.plan.error)]
        for item in active:
            for record in row_records(item.job, plan.shard):
                writer.add_row(item.evidence, record)
        writer.flush()
        if self._earlier:
            take_over(writer, self._work)
        self._open_cache(active)
        if self._budget:
            for item in active:
                self._budget.add(item.evidence.spend)
        for item in active:
            if sources := self._pairs.get(item.job.key):
                present = None if self._options.dataset else {row.id for row in item.job.dataset.rows}
                await attach(writer, item.evidence, sources, item.job, present, self._budget)
        writer.flush()
        writer.save_plan()
        self._listener.started(plan)
        if plan.dry_run:
            for item in active:
                estimate_calls(item, plan.shard)
        elif active:
            await Scheduler(writer, self._listener, self._budget).run(active)

    def end(self, stopped: str) -> Run:
        self._listener.ended()
        if stopped and self._options.scores_only:
            self._listener.warn(stopped)
        for item in self._work:
            with suppress(WriteFailed):
                for sample in item.ungraded.values():
                    self.writer.add_sample(item.evidence, sample)
            _add_notes(item)
        return conclude(self.writer, stopped)

    def _open_cache(self, active: list[Work]) -> None:
        options = self._options
        graded = [item for item in active if item.job.grading_models]
        if options.dry_run or not graded:
            return
        # A run that joins a pool must bring verdicts of its own.
        read = options.use_cache and not any(item.evidence.plan.same_as_baseline for item in graded)
        inherited = [run.folder / CACHE for run in options.baselines]
        models = graded[0].job.services.models
        models.cache = Cache(
            root=options.root,
            inherited=inherited,
            run_file=self.writer.run.folder / CACHE,
            read=read,
            scores_only=options.scores_only,
        )
        models.warm_up()


def _add_notes(item: Work) -> None:
    suite, judge = item.evidence.plan, item.job.suite.spec.judge.model
    suite.notes += item.job.agent.notes()
    if judge and suite.judge_model == judge:
        served = {*item.evidence.models, *filter(None, [item.job.agent_model])}
        if any(same_family(judge, model) for model in served):
            suite.notes.append(
                f"The judge, {judge}, is of the agent's own model family, and may favour its answers."
            )
