"""The verdict, from the plan and the samples alone."""

from collections.abc import Iterable

from evalkit.gate import figures, remarks
from evalkit.gate.analysis import Analysis
from evalkit.gate.evidence import SuiteEvidence
from evalkit.gate.rules import evidence, regressions, thresholds, usage
from evalkit.runs.records import FORMAT, Plan
from evalkit.runs.summary import Calls, Rule, SuiteSummary, Summary, worst


def summarize(plan: Plan, suites: Iterable[SuiteEvidence]) -> Summary:
    summaries = [_suite(plan, suite) for suite in suites]
    return Summary(
        format=FORMAT,
        verdict=worst(suite.verdict for suite in summaries) if plan.state == "complete" else "error",
        run=plan.info,
        baseline=plan.baseline,
        dry_run=plan.dry_run,
        stopped=plan.stopped,
        warnings=list(plan.notes),
        suites=summaries,
    )


def _suite(run: Plan, suite: SuiteEvidence) -> SuiteSummary:
    plan, spend = suite.plan, suite.spend
    summary = SuiteSummary(
        name=plan.name,
        variant=plan.variant,
        verdict="skipped",
        calls=Calls(spend.agent_calls, spend.judge_calls),
        agent_usd=spend.agent_usd,
        judge_usd=None if spend.judge_unpriced else spend.judge_usd,
        notes=list(plan.notes),
    )
    if plan.error:
        summary.verdict, summary.rules = "error", [Rule("complete", "error", plan.error)]
        return summary
    if plan.skipped:
        summary.warnings.append(plan.skipped)
        return summary
    analysis = Analysis(suite, run.shard)
    figures.add_rows(analysis, summary)
    summary.regraded, summary.removed = len(plan.regraded), list(plan.removed)
    summary.notes += remarks.notes(analysis)
    if not run.dry_run:
        figures.add_means(analysis, summary)
        usage.add_usage(analysis, summary)
        summary.warnings += remarks.warnings(run, analysis)
        _decide(run, analysis, summary)
    return summary


def _decide(run: Plan, analysis: Analysis, summary: SuiteSummary) -> None:
    rules = [
        *regressions.regression_rules(run, analysis, summary),
        *thresholds.floor_rules(analysis),
        *thresholds.must_pass_rule(analysis),
    ]
    blocking = set(analysis.failed_must_pass)
    if analysis.too_many_regressed:
        blocking.update(summary.regressions)
    if thresholds.needs_all_to_pass(analysis):
        rules.append(thresholds.all_pass_rule(summary))
        blocking.update(row.id for row in summary.rows if row.failed)

    basis = list(evidence.evidence_rules(analysis))
    if incomplete := evidence.incomplete(run, analysis):
        basis = [incomplete, *(rule for rule in basis if rule.verdict == "error")]
    unsettled = evidence.unsettled(analysis)
    if unsettled and all(rule.verdict in ("pass", "skipped") for rule in basis + rules):
        basis.append(evidence.unsettled_rule(unsettled))
        blocking.update(name for group in unsettled for name in group.ids)

    if any(rule.verdict == "error" for rule in basis):
        rules = [_undecided(rule) for rule in rules]
    else:
        rules += usage.usage_rules(analysis, summary)
    summary.rules = [*rules, *basis, *evidence.baseline_rule(analysis)]
    summary.verdict = worst(["skipped", *(rule.verdict for rule in summary.rules)])
    for row in summary.rows:
        row.blocks = row.id in blocking or row.status == "errored"


def _undecided(rule: Rule) -> Rule:
    """What was not checked in full has not passed, and a mean over part of a suite has not failed."""
    if rule.verdict == "fail" and rule.rule in ("max_regressions", "must_pass", "all_pass"):
        return Rule(rule.rule, "fail", rule.message)
    return Rule(rule.rule, "skipped", "Not decided: the run gave too little to go on.")
