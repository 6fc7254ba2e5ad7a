"""Runs written out as text. In a row's script, P passes, F fails, E errors and C crashes.

A script gives the row's samples by index, and its last letter goes on for ever. A list may also hold a
score, or a mapping of assertions to whether they pass.
"""

from msgspec.structs import replace

from benchmarks.gate.simulate import new_suite
from evalkit.gate.evidence import Outcome, RowEvidence, SuiteEvidence
from evalkit.gate.schedule import wanted
from evalkit.gate.verdict import summarize
from evalkit.runs.records import FORMAT, Plan, RowRecord, RunInfo, Shard
from evalkit.spec.sections import GatePolicy

MAIN = RunInfo(id="main-run", created="2027-01-01T00:00:00Z", commit="0123456789abcdef")


def outcome(step, index, purpose="planned", **usage):
    if step in ("E", "C"):
        crashed = step == "C"
        return Outcome(
            index, purpose, "failed" if crashed else "errored", 0.0 if crashed else None, (), crashed
        )
    if isinstance(step, float):
        checks, score = {"judge": step >= 0.5}, step
    else:
        checks = step if isinstance(step, dict) else {"check": step == "P"}
        score = sum(checks.values()) / len(checks)
    status = "passed" if all(checks.values()) else "failed"
    return Outcome(index, purpose, status, score, tuple(checks.items()), **usage)


def rows(count, script, prefix="row"):
    return {f"{prefix}-{number}": script for number in range(count)}


class Scripted:
    """`before`: each row's whole baseline. `now`: each row's script."""

    def __init__(self, before, now, gate=None, main_gate=None, tags=None, shard=None, **plan):
        self.now, self.shard, self.waves = now, shard, []
        defaults = {"policy": GatePolicy(**gate or {}), "as_baseline": before is None}
        if before is not None:
            defaults["baseline_policy"] = GatePolicy(**main_gate or {})
            defaults["baseline_samples"] = plan.get("samples", 3)
        self.suite = SuiteEvidence(replace(new_suite(len(now), 3).plan, **defaults | plan))
        for name in now:
            record = RowRecord(
                suite="suite", id=name, question="", checks="", tags=(tags or {}).get(name, [])
            )
            self.suite.rows[name] = RowEvidence(record)
            if name in (before or {}):
                self.suite.rows[name].baseline = [outcome(step, i) for i, step in enumerate(before[name])]

    def take(self, wants):
        for want in wants:
            script, row = self.now[want.row], self.suite.rows[want.row]
            assert want.index not in [each.index for each in row.current]
            row.current.append(outcome(script[min(want.index, len(script) - 1)], want.index, want.purpose))

    def run(self):
        while wants := wanted(self.suite, self.shard):
            self.waves.append(wants)
            self.take(wants)
            assert len(self.waves) < 40
        return self

    def whole(self, **plan):
        baseline = MAIN if self.suite.plan.baseline_policy else None
        settings = {"state": "complete", "shard": self.shard, "baseline": baseline, **plan}
        info = RunInfo(id="this-run", created=MAIN.created)
        return summarize(
            Plan(format=FORMAT, evalkit="", info=info, suites=[self.suite.plan], **settings), [self.suite]
        )

    @property
    def summary(self):
        return self.whole().suites[0]

    @property
    def verdict(self):
        return self.whole().verdict

    def row(self, name):
        return next(row for row in self.summary.rows if row.id == name)

    def rule(self, key):
        return next(rule for rule in self.summary.rules if rule.rule == key)

    def calls(self, name=None, purpose=None):
        chosen = [self.suite.rows[name]] if name else self.suite.rows.values()
        return sum(purpose in (None, each.purpose) for row in chosen for each in row.current)


def run(before, now, **settings):
    return Scripted(before, now, **settings).run()


def run_in_shards(before, now, count, **settings):
    """The shards, and their merge."""
    merged = Scripted(before, now, **settings)
    shards = []
    for index in range(count):
        own = dict(list(now.items())[index::count])
        shards.append(run(before, own, shard=Shard(index + 1, count), total_rows=len(now), **settings))
        merged.suite.rows.update(shards[-1].suite.rows)
    return shards, merged


def compared(live):
    """What `evalkit compare` makes of a finished run."""
    live.suite.plan = replace(live.suite.plan, repeatable=False)
    return live


# Enough noise on both sides that one row cannot move the suite test.
NOISY_BEFORE = rows(20, "PFP", "noisy") | rows(20, "FPF", "other")
NOISY_NOW = rows(20, "PFP" * 9, "noisy") | rows(20, "FPF" * 9, "other")


def among_noise(before, now, **settings):
    return run(NOISY_BEFORE | before, NOISY_NOW | now, **settings)
