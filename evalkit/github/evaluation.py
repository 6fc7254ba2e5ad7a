"""Runs the change against the right baseline: a stored one where there is one, else a fresh one."""

import os
from dataclasses import replace

import msgspec

from evalkit.environment import REQUIREMENTS_VARIABLE
from evalkit.errors import EvalkitError, Problems
from evalkit.github import runner
from evalkit.github.base_commit import find_base
from evalkit.github.base_run import BaseRunner, budget_left
from evalkit.github.inputs import Inputs, text_input
from evalkit.github.job import Job, on_base_branch
from evalkit.github.names import artifact_name
from evalkit.github.stored import Stored, find_stored
from evalkit.reports.progress import Progress
from evalkit.runner.execute import execute
from evalkit.runner.options import RunOptions
from evalkit.runner.planning import shown_path
from evalkit.runs.eligibility import usable_suites
from evalkit.runs.info import describe_run
from evalkit.runs.run import Run
from evalkit.spec.load import load_suites
from evalkit.spec.suite import Suite

# No baseline could change what these rules say.
_FLOORS = ("min_score", "min_pass_rate")
_NO_SECRETS = "This run is for a fork or Dependabot, so GitHub keeps the repository's secrets from it."


def evaluate(job: Job, inputs: Inputs) -> Run:
    os.environ[REQUIREMENTS_VARIABLE] = inputs.requirements
    suites = load_suites(inputs.specs, inputs.root)
    options = _options(job, inputs)
    base = find_base(job)
    stored = find_stored(job, base, artifact_name(text_input("name")), text_input("baseline-workflow"))
    for damage in stored.damaged:
        runner.warn(damage)
    if base is None:
        return execute(replace(options, baselines=tuple(stored.runs)), Progress(verbose=False))
    at_base = BaseRunner(job, base, options, suites)
    baselines = _first_baselines(at_base, suites, stored, sharded=inputs.shard is not None)

    def judge(baselines: list[Run], resume: bool) -> Run:
        notes = [*options.notes, *at_base.notes]
        if stored.of_ancestor and baselines[0] in stored.runs:
            notes.append(f"The base commit, `{base.sha[:7]}`, has no stored run, so an ancestor's was used.")
        budget = budget_left(options.max_cost, at_base.spent_usd)
        changes = replace(
            options, baselines=tuple(baselines), resume=resume, notes=tuple(notes), max_cost=budget
        )
        return execute(changes, Progress(verbose=False))

    run = judge(baselines, resume=False)
    if not (stored.of_ancestor and (doubtful := at_base.untried(_worse_than_baseline(run, suites)))):
        return run
    runner.say("That baseline is older than the base commit, so the change may not be to blame.")
    try:
        baselines = at_base.run(doubtful, after=run) + baselines
    except EvalkitError as error:
        at_base.notes.append(str(error))
    return judge(baselines, resume=True)


def _first_baselines(at_base: BaseRunner, suites: list[Suite], stored: Stored, sharded: bool) -> list[Run]:
    """Each suite is compared with the first of these that has it."""
    # Some failures show only once the shards are joined, when nothing can run, so shards take no chance.
    if stored.of_ancestor and sharded:
        return at_base.run(suites) + stored.runs
    if stored.runs:
        return stored.runs + at_base.run(_lacking(suites, stored))
    fresh = at_base.run(suites)
    if stored.damaged and at_base.failed:
        raise Problems([*stored.damaged, *at_base.notes, "Delete that artifact, or run its workflow again."])
    at_base.note_vanished_suites()
    return fresh


def _options(job: Job, inputs: Inputs) -> RunOptions:
    info = msgspec.structs.replace(
        describe_run(inputs.root),
        commit=job.head_sha if job.event.pull_request else job.checked_out or job.sha,
        branch=job.branch,
        repository=job.repository.full_name,
        url=job.run_url,
    )
    # Anywhere else a missing key is a mistake, and skipping would keep the gate green for good.
    may_skip = inputs.skip_without_secrets and job.gets_no_secrets
    return RunOptions(
        paths=inputs.specs,
        root=inputs.root,
        out=inputs.out,
        samples=inputs.samples,
        max_cost=inputs.max_cost,
        shard=inputs.shard,
        scores_only=inputs.scores_only,
        on_base_branch=on_base_branch(),
        without_secrets="skip" if may_skip else "error",
        upload=False,
        info=info,
        notes=(_NO_SECRETS,) if job.gets_no_secrets else (),
    )


def _lacking(suites: list[Suite], stored: Stored) -> list[Suite]:
    """Those that the stored runs do not have, or have a variant of only as errored."""
    usable = {key for run in stored.runs for key in usable_suites(run)}
    plans = [plan for run in stored.runs for plan in run.plan.suites]

    def covered(suite: Suite) -> bool:
        named = [plan for plan in plans if plan.name == suite.name]
        renamed = [plan for plan in plans if plan.spec == shown_path(suite.path, suite.folder)]
        return bool(named or renamed) and all(plan.key in usable for plan in named or renamed)

    return [suite for suite in suites if not covered(suite)]


def _worse_than_baseline(run: Run, suites: list[Suite]) -> list[Suite]:
    names = {
        suite.name
        for suite in run.summary.suites
        if any(rule.verdict == "fail" and rule.rule not in _FLOORS for rule in suite.rules)
    }
    return [suite for suite in suites if suite.name in names and run.plan.state == "complete"]
