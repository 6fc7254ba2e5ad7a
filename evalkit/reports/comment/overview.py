"""The comment's sections about the run and its suites."""

from urllib.parse import quote

from evalkit.reports import figures, wording
from evalkit.reports.comment.fitting import Section
from evalkit.reports.comment.markdown import block, code, prose, table_head, table_row
from evalkit.reports.pastes import Paste, find_pastes
from evalkit.runs.run import Run
from evalkit.runs.summary import EXIT_CODES, SuiteSummary, Summary, Verdict
from evalkit.text import counted, preview

ICONS: dict[Verdict, str] = {"pass": "✅", "fail": "❌", "error": "⚠️", "skipped": "⏭️"}
SENTENCE_LENGTH = 1000


def sentence(text: str) -> str:
    return prose(preview(text, SENTENCE_LENGTH))


def link(label: str, url: str) -> str:
    return f"[{label}]({quote(url, safe=':/#?=%@+,', errors='replace')})"


def lead(summary: Summary) -> Section[str]:
    """The change, against the named baseline. Figures from part of a suite are no news to lead with."""
    baseline = wording.baseline_label(summary, "`")
    single = len(summary.suites) == 1 and summary.verdict != "error"
    measures = figures.measures(summary.suites[0]) if single else []
    moves = ", ".join(f"{measure.name} **{measure.values}**" for measure in measures if measure.before)
    if summary.dry_run:
        said = [wording.dry_run(summary)]
    elif not baseline:
        said = []
    elif moves:
        said = [f"{moves.capitalize()} against {prose(baseline)}."]
    else:
        said = [f"The baseline is {prose(baseline)}."]
    return Section("note", said, str)


def reasons(summary: Summary) -> Section[wording.Reason]:
    found = wording.reasons(summary)
    listed = len(found) > 1 and len(summary.suites) > 1

    def write(reason: wording.Reason) -> str:
        return ("\n- " if listed else " ") + _about(summary, reason.suites) + sentence(reason.rule.message)

    return Section("failed rule", found, write, "**Why:**", most=8)


def remedies(summary: Summary) -> Section[str]:
    return Section(
        "note", wording.remedies(summary), lambda text: f" {sentence(text)}", "**What to do:**", most=5
    )


def warnings(run: Run) -> Section[wording.Remark]:
    def write(remark: wording.Remark) -> str:
        return f"> {ICONS['error']} {_about(run.summary, remark.suites)}{sentence(remark.text)}\n\n"

    return Section("warning", wording.warnings(run.summary, run.plan), write, most=10)


def notes(summary: Summary) -> Section[wording.Remark]:
    def write(remark: wording.Remark) -> str:
        return f"- {_about(summary, remark.suites)}{sentence(remark.text)}\n"

    remarks = wording.notes(summary)
    return Section("note", remarks, write, fold=f"💡 {counted(len(remarks), 'note')} on these evals")


def _about(summary: Summary, suites: list[SuiteSummary]) -> str:
    return wording.about(summary, suites, code)


def suites(summary: Summary) -> Section[SuiteSummary]:
    """A line for each suite and variant. The worst suite is first, and its variants stay together."""
    rank: dict[str, int] = {}
    for suite in summary.suites:
        rank[suite.name] = min(rank.get(suite.name, 0), -list(EXIT_CODES).index(suite.verdict))
    place = {name: index for index, name in enumerate(rank)}
    ordered = sorted(summary.suites, key=lambda suite: (rank[suite.name], place[suite.name]))
    if len(ordered) == 1 and not ordered[0].rows:
        ordered = []  # the headline has said it all
    if summary.dry_run:
        return Section(
            "suite", ordered, _dry_suite, table_head("Suite", "Agent calls", "Judge calls"), most=40
        )
    return Section("suite", ordered, _suite, table_head("Suite", "Pass rate", "Score", "Rows"), most=40)


def _name(suite: SuiteSummary) -> str:
    names = (name for name in (suite.name, suite.variant) if name is not None)
    return "<br>".join(code(preview(name, 80)) for name in names)


def _dry_suite(suite: SuiteSummary) -> str:
    return table_row((_name(suite), f"{suite.calls.agent:,}", f"{suite.calls.judge:,}"))


def _suite(suite: SuiteSummary) -> str:
    cells = list(map(_measure, figures.measures(suite))) or ["–", "–"]
    details = [wording.comparison_counts(suite)] if suite.compared or suite.added or suite.removed else []
    if suite.scored < suite.planned:
        details.append(f"{suite.scored:,} of {suite.planned:,} samples scored")
    if seen := wording.sensitivity(suite):
        details.append(seen)
    rows = wording.status_counts(suite) or wording.VERDICTS[suite.verdict]
    return table_row((f"{ICONS[suite.verdict]}&nbsp;{_name(suite)}", *cells, rows + _small(details)))


def _measure(measure: figures.Measure) -> str:
    before = f"{measure.before}&nbsp;→&nbsp;" if measure.before else ""
    return f"{before}**{measure.after}**{_small([line.replace(' ', '&nbsp;') for line in measure.remarks])}"


def _small(lines: list[str]) -> str:
    return "".join(f"<br><sub>{line}</sub>" for line in lines)


def pastes(run: Run) -> Section[Paste]:
    def write(paste: Paste) -> str:
        return f"{paste.invitation} {code(paste.spec)}:\n\n{block(paste.yaml, 'yaml')}\n\n"

    return Section("snippet", find_pastes(run), write, most=5)


def costs(summary: Summary) -> Section[SuiteSummary]:
    def moved(before: str, after: str) -> str:
        return after if before in (after, figures.UNKNOWN) else f"{before} → {after}"

    def write(suite: SuiteSummary) -> str:
        dollars, duration = figures.dollars, figures.duration
        return table_row(
            (
                _name(suite),
                f"{counted(suite.calls.agent, 'call')}, {_cost(suite.calls.agent, suite.agent_usd)}",
                f"{counted(suite.calls.judge, 'call')}, {_cost(suite.calls.judge, suite.judge_usd)}",
                moved(dollars(suite.baseline_usd_per_sample), dollars(suite.usd_per_sample)),
                moved(duration(suite.baseline_median_seconds), duration(suite.median_seconds)),
            )
        )

    ran = [] if summary.dry_run else [suite for suite in summary.suites if suite.scored or suite.calls.agent]
    head = table_head("Suite", "Agent", "Judge", "Agent's cost a sample", "Median time")
    return Section("cost line", ran, write, head, f"💰 Cost and time: {wording.spending(*ran)}")


def _cost(calls: int, usd: float | None) -> str:
    return "cost unknown" if calls and usd is None else figures.dollars(usd or 0)


def footer(run: Run, report_url: str | None) -> Section[str]:
    parts = [link("Full report", report_url)] if report_url else []
    parts.append(f"evalkit run {code(preview(run.summary.run.id, 80))}")
    if commit := run.summary.run.commit:
        parts[-1] += f" of {code(preview(commit)[:7])}"
    return Section("note", [f"<sub>{' · '.join(parts)}</sub>"], str)
