"""The sentences that reports share. All are plain text, for each report to escape in its own way."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from evalkit.reports import figures
from evalkit.runs.records import Plan, RowRecord, Shard, SuiteKey, SuitePlan
from evalkit.runs.summary import RowStatus, RowSummary, Rule, SuiteSummary, Summary, Verdict
from evalkit.text import counted, preview

VERDICTS: dict[Verdict, str] = {
    "pass": "passed",
    "fail": "failed",
    "error": "no verdict",
    "skipped": "skipped",
}
STATUSES: dict[RowStatus, str] = {
    "regressed": "confirmed worse than in the baseline",
    "accepted": "worse, and accepted in the spec",
    "suspect": "looks worse, but not confirmed",
    "errored": "could not be scored",
    "improved": "better than in the baseline",
    "flaky": "passes only some of the time",
    "failing": "fails",
    "passing": "passes",
    "not_run": "not run",
}
GROUPS = {
    "regressed": "Regressed",
    "blocking": "Failed",
    "suspect": "Suspect: looks worse, not confirmed",
    "accepted": "Worse, and accepted in the spec",
    "improved": "Improved",
    "weakest": "The rows that pull the suite down most",
}
# Why a rule did not pass, in a few words.
_CAUSES = {
    "max_drop": "the suite got worse",
    "min_score": "the score is below its floor",
    "min_pass_rate": "the pass rate is below its floor",
    "must_pass": "a must-pass row did not pass",
    "max_cost_increase": "the cost rose",
    "max_latency_increase": "the agent got slower",
    "require_baseline": "there is no baseline",
    "agent_runs": "the agent failed on every sample",
}
_NAME_LENGTH = 80
_SUITES_NAMED = 3


class Reason(NamedTuple):
    """A rule that did not pass, and the suites of which it says the same."""

    rule: Rule
    suites: list[SuiteSummary]


class Remark(NamedTuple):
    text: str
    suites: list[SuiteSummary]  # none: it is about the whole run


def headline(summary: Summary, shard: Shard | None = None) -> str:
    """`Evals failed: 2 rows regressed`. It holds no text of a user's."""
    subject = f"Shard {shard.index} of {shard.count}" if shard else "Evals"
    if summary.dry_run:
        return "Dry run: no verdict"
    if summary.verdict == "skipped":
        return f"{subject} skipped: nothing was checked"
    if summary.verdict == "pass":
        return f"{subject} passed: {_why_passed(summary)}"
    opening = f"{subject} failed" if summary.verdict == "fail" else "No verdict"
    causes = ["the run stopped early"] if summary.stopped else list(_causes(summary))
    return f"{opening}: {' and '.join(causes[:2]) or 'the evals could not be completed'}"


def _causes(summary: Summary) -> Iterator[str]:
    broken: dict[str, dict[SuiteKey, SuiteSummary]] = {}
    for suite in summary.suites:
        for rule in suite.rules:
            if rule.verdict == summary.verdict:
                broken.setdefault(rule.rule, {})[suite.key] = suite

    def rows(rule: str) -> list[RowSummary]:
        return [row for suite in broken[rule].values() for row in suite.rows]

    if "max_regressions" in broken:
        broken.pop("max_drop", None)  # the lesser news
        yield f"{counted(sum(row.status == 'regressed' for row in rows('max_regressions')), 'row')} regressed"
    if "all_pass" in broken:
        yield f"{counted(sum(row.blocks for row in rows('all_pass')), 'row')} did not pass"
    if "max_error_rate" in broken:
        every = rows("max_error_rate")
        if lost := sum(not (row.passed or row.failed) for row in every):
            yield f"{counted(lost, 'row')} errored, {len(every) - lost:,} of {len(every):,} scored"
        else:
            yield "too many samples errored"
    if "must_pass" in broken and not any(row.blocks for row in rows("must_pass")):
        del broken["must_pass"]
        yield "a must-pass row was removed"
    yield from (cause for rule, cause in _CAUSES.items() if rule in broken)


def _why_passed(summary: Summary) -> str:
    statuses = Counter(row.status for suite in summary.suites for row in suite.rows)
    compared = sum(suite.compared for suite in summary.suites)
    if tolerated := statuses["regressed"] + statuses["accepted"]:
        words = f"{counted(tolerated, 'regression')} {'allowed' if statuses['regressed'] else 'accepted'}"
    elif statuses["suspect"]:
        words = f"no confirmed regression, {counted(statuses['suspect'], 'suspect row')}"
    elif compared:
        words = f"no regression in {counted(compared, 'row')}"
    else:
        words = f"{counted(statuses.total() - statuses['not_run'], 'row')}, with nothing to compare"
    skipped = sum(suite.verdict == "skipped" for suite in summary.suites)
    return words + (f", {counted(skipped, 'suite')} skipped" if skipped else "")


def reasons(summary: Summary) -> list[Reason]:
    """Errors first, as they decide the exit code."""
    found: dict[tuple[Verdict, str, str], Reason] = {}
    for verdict in ("error", "fail"):
        for suite in summary.suites:
            for rule in suite.rules:
                if rule.verdict == verdict:
                    key = rule.verdict, rule.message, rule.remedy
                    found.setdefault(key, Reason(rule, [])).suites.append(suite)
    return list(found.values())


def remedies(summary: Summary) -> list[str]:
    return list(dict.fromkeys(reason.rule.remedy for reason in reasons(summary) if reason.rule.remedy))


def _caveats(plan: Plan) -> list[str]:
    """How this run differs from a whole, ordinary one."""
    said = []
    if any(suite.filtered for suite in plan.suites):
        said.append("The rows were filtered or replaced, so this run does not speak for the whole dataset.")
    if plan.scores_only:
        said.append("Scores only: inputs, answers and reasoning were not stored.")
    return said


def warnings(summary: Summary, plan: Plan) -> list[Remark]:
    """What belongs beside the verdict, each said once."""
    explained = any(summary.stopped in reason.rule.message for reason in reasons(summary))
    stopped = [summary.stopped] if summary.stopped and not explained else []
    said = _once((text, suite) for suite in summary.suites for text in suite.warnings)
    return (
        [Remark(text, []) for text in stopped + summary.warnings]
        + said
        + [Remark(text, []) for text in _caveats(plan)]
    )


def notes(summary: Summary) -> list[Remark]:
    return _once((text, suite) for suite in summary.suites for text in suite.notes)


def _once(said: Iterable[tuple[str, SuiteSummary]]) -> list[Remark]:
    remarks: dict[str, Remark] = {}
    for text, suite in said:
        remarks.setdefault(text, Remark(text, [])).suites.append(suite)
    return list(remarks.values())


def about(summary: Summary, suites: list[SuiteSummary], quote: Callable[[str], str]) -> str:
    """`support: ` ahead of a sentence, unless the sentence holds for the whole run."""
    if not suites or len(suites) == len(summary.suites):
        return ""
    more = f" and {len(suites) - _SUITES_NAMED:,} more" if len(suites) > _SUITES_NAMED else ""
    return f"{', '.join(quote(suite_label(suite)) for suite in suites[:_SUITES_NAMED])}{more}: "


def suite_label(suite: SuiteSummary | SuitePlan) -> str:
    name = preview(suite.name, _NAME_LENGTH)
    return name if suite.variant is None else f"{name} [{preview(suite.variant, _NAME_LENGTH)}]"


def baseline_label(summary: Summary, quote: str = "") -> str | None:
    """`main at 1a2b3c4 (3 hours old)`, with `quote` around the names."""
    base = summary.baseline
    if base is None:
        return None
    names = [preview(base.branch or "", _NAME_LENGTH), preview(base.commit or "")[:7]]
    label = " at ".join(quote + name + quote for name in names if name)
    if not base.commit:
        label = f"{label} in " * bool(label) + f"run {quote}{preview(base.id, _NAME_LENGTH)}{quote}"
    remarks = [figures.age(base.created, summary.run.created), base.dirty and "with uncommitted changes"]
    remark = ", ".join(remark for remark in remarks if remark)
    return f"{label} ({remark})" if remark else label


def baseline_place(summary: Summary) -> str:
    """`on main`, unless that would describe this run as well."""
    branch = summary.baseline and summary.baseline.branch
    return f"on {preview(branch, 40)}" if branch and branch != summary.run.branch else "in the baseline"


def tally(row: RowSummary, summary: Summary) -> str:
    """`passed 3 of 3 on main, 0 of 25 here`, or without a baseline `passed 1 of 3`."""
    errors = f"{counted(row.errored, 'sample')} errored" if row.errored else ""
    seen = row.comparison
    if seen and seen.after.of:
        subject = f"{preview(seen.assertion, _NAME_LENGTH)} passed" if seen.assertion else "passed"
        words = (
            f"{subject} {seen.before.passed} of {seen.before.of} {baseline_place(summary)}, "
            f"{seen.after.passed} of {seen.after.of} here"
        )
    elif scored := row.passed + row.failed:
        words = f"passed {row.passed} of {scored}"
    else:
        return errors or STATUSES["not_run"]
    return f"{words}; {errors}" if errors else words


def location(plan: SuitePlan, record: RowRecord) -> str:
    """The row's line in its dataset."""
    return preview(plan.dataset) + (f":{record.line}" if record.line else "")


def status_counts(suite: SuiteSummary) -> str:
    """`2 regressed, 1 flaky, 77 passing`."""
    counts = Counter(row.status for row in suite.rows)
    return ", ".join(
        f"{counts[status]:,} {status.replace('_', ' ')}" for status in STATUSES if counts[status]
    )


def comparison_counts(*suites: SuiteSummary) -> str:
    return (
        f"{counted(sum(suite.compared for suite in suites), 'row')} compared, "
        f"{sum(suite.regraded for suite in suites):,} re-graded, "
        f"{sum(len(suite.added) for suite in suites):,} added, "
        f"{sum(len(suite.removed) for suite in suites):,} removed"
    )


def sensitivity(suite: SuiteSummary) -> str | None:
    if not suite.detectable_drop or suite.verdict == "error":
        return None
    if suite.detectable_drop >= 1:
        return "too few rows to see a drop in the suite as a whole"
    return f"can see a drop of about {figures.points(max(round(suite.detectable_drop, 2), 0.001))}"


def calls(*suites: SuiteSummary) -> str:
    agent, judge = sum(suite.calls.agent for suite in suites), sum(suite.calls.judge for suite in suites)
    return f"{counted(agent, 'agent call')} and {counted(judge, 'judge call')}"


def spending(*suites: SuiteSummary) -> str:
    """The calls made, and their cost as far as it is known."""
    costs = [suite.agent_usd for suite in suites if suite.calls.agent]
    costs += [suite.judge_usd for suite in suites if suite.calls.judge]
    known = sum(cost for cost in costs if cost)
    if not known:
        return calls(*suites)
    return f"{calls(*suites)}, {'at least ' if None in costs else ''}{figures.dollars(known)}"


def dry_run(summary: Summary) -> str:
    return f"Nothing was called. A real run would make {calls(*summary.suites)}, before any re-run."
