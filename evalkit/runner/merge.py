"""Joins shards, or runs of different suites, into one run with one verdict."""

import shutil
from collections import Counter, defaultdict
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from evalkit.errors import EvalkitError
from evalkit.runner.conclude import conclude
from evalkit.runner.digests import digest
from evalkit.runner.pairing import absent, label
from evalkit.runs.copying import copy_records
from evalkit.runs.records import Plan, SuiteKey, SuitePlan
from evalkit.runs.run import CACHE, LOG, Run
from evalkit.runs.writer import RunWriter, check_out_folder

Part = tuple[Plan, SuitePlan]


def merge(runs: list[Run], out: Path) -> Run:
    runs = sorted(runs, key=lambda run: run.plan.shard.index if run.plan.shard else 0)
    plan = _joined_plan([run.plan for run in runs])
    check_out_folder(out, runs)
    with closing(RunWriter(out, plan)) as writer:
        for run in runs:
            copy_records(run, writer)
            for name in () if plan.scores_only and not run.plan.scores_only else (CACHE, LOG):
                _append(run.folder / name, out / name)
        for suite in writer.run.suites.values():
            suite.rows = dict(sorted(suite.rows.items(), key=lambda item: item[1].record.line or 0))
        unfinished = (
            run.plan.stopped or "A part did not finish." for run in runs if run.plan.state != "complete"
        )
        return conclude(writer, next(unfinished, ""))


def _joined_plan(plans: list[Plan]) -> Plan:
    if not plans:
        raise EvalkitError("There is no run to merge. Name the folder of each shard.")
    if any(plan.dry_run for plan in plans):
        raise EvalkitError("A dry run has no results to merge.")
    if len({plan.info.commit for plan in plans} - {None}) > 1:
        raise EvalkitError("These runs are of different commits. Merge only the parts of one run.")
    parts: dict[SuiteKey, list[Part]] = defaultdict(list)
    for plan in plans:
        for suite in plan.suites:
            parts[suite.key].append((plan, suite))
    suites = [_joined_suite(suite_parts) for suite_parts in parts.values()]
    info = plans[0].info
    if len(plans) > 1:
        info = replace(info, id=f"{info.id[:15]}-{digest([plan.info.id for plan in plans])[:6]}")
    untrue = tuple(map(absent, suites))  # what one part lacks, another may have run
    return replace(
        plans[0],
        info=info,
        state="running",
        shard=None,
        scores_only=any(plan.scores_only for plan in plans),
        baseline=next((plan.baseline for plan in plans if plan.baseline), None),
        suites=suites,
        line_counts={},
        notes=[note for note in _distinct([plan.notes for plan in plans]) if not note.startswith(untrue)],
    )


def _joined_suite(parts: list[Part]) -> SuitePlan:
    suites = [suite for _, suite in parts]
    name = label(suites[0])
    _check_shards(name, [plan for plan, _ in parts])
    if error := next((suite for suite in suites if suite.error), None):
        return error
    if len({(s.spec_digest, s.samples, digest(s.policy), s.skipped) for s in suites}) > 1:
        raise EvalkitError(f"{name} has another spec, rows or options in one of its shards. Run them again.")
    # At one clean commit, a difference comes from building the agent in each shard.
    committed = all(plan.info.commit and not plan.info.dirty for plan, _ in parts)
    if not committed and len({suite.agent_digest for suite in suites}) > 1:
        raise EvalkitError(f"{name} has another agent in one of its shards. Run all of them again.")
    if len({plan.baseline and (plan.baseline.commit or plan.baseline.id) for plan, _ in parts}) > 1:
        raise EvalkitError(f"{name} has another baseline in one of its shards. Run all of them again.")
    return replace(
        suites[0],
        baseline_runs=_distinct([suite.baseline_runs for suite in suites]),
        same_as_baseline=all(suite.same_as_baseline for suite in suites),
        removed={row: tags for suite in suites for row, tags in suite.removed.items()},
        untagged=_distinct([suite.untagged for suite in suites]),
        regraded=_distinct([suite.regraded for suite in suites]),
        notes=_distinct([suite.notes for suite in suites]),
    )


def _check_shards(name: str, plans: list[Plan]) -> None:
    counts = {plan.shard.count if plan.shard else 1 for plan in plans}
    if len(counts) > 1:
        raise EvalkitError(f"{name} was split in different ways. Give every shard the same N in I/N.")
    (count,) = counts
    seen = Counter(plan.shard.index if plan.shard else 1 for plan in plans)
    if repeated := [f"{index}/{count}" for index, times in seen.items() if times > 1]:
        raise EvalkitError(f"{name} has a repeated shard: {', '.join(repeated)}. Name each run once.")
    if missing := [f"{index}/{count}" for index in range(1, min(count, 1000) + 1) if index not in seen]:
        raise EvalkitError(f"{name} has a missing shard: {', '.join(missing)}. Run it, then merge again.")


def _distinct(lists: list[list[str]]) -> list[str]:
    return list(dict.fromkeys(item for items in lists for item in items))


def _append(source: Path, target: Path) -> None:
    if source.is_file():
        with source.open("rb") as reading, target.open("ab") as writing:
            shutil.copyfileobj(reading, writing)
