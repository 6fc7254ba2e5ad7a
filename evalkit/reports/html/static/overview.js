// The verdict, and each suite's figures and gate rules.

import { folded, h, notice, outsideLink, table } from "./dom.js";
import {
  counted,
  decimal,
  dollars,
  duration,
  integer,
  moment,
  percent,
  shortCommit,
  signed,
} from "./format.js";
import { icon, pill, toneOf } from "./marks.js";

const MAX_REMOVED_SHOWN = 200;

function origin(info) {
  const commit = info.commit && `${shortCommit(info.commit)}${info.dirty ? " + edits" : ""}`;
  return [
    info.branch && h("span.tag", info.branch),
    commit && h("code", commit),
    h("span", moment(info.created)),
  ];
}

export function verdictView(report) {
  const { run, baseline } = report;
  return h(
    `section.verdict.${toneOf(report.verdict)}`,
    icon(report.verdict),
    h(
      "div",
      h("h1", report.headline),
      h(
        "div.origins",
        h("p", h("b", "This run"), origin(run), outsideLink(run.url, "CI log")),
        h("p", h("b", "Baseline"), baseline ? origin(baseline) : h("span", "none")),
      ),
      report.warnings.map((warning) => notice("warn", warning)),
    ),
  );
}

function figure(label, value, margin, ...lines) {
  const shown = h(
    "dd.value",
    value,
    margin && h("small", { title: "95% interval for a repeat of this run" }, margin),
  );
  return h(
    "div.figure",
    h("dt", label),
    shown,
    lines.filter(Boolean).map((line) => h("dd", line)),
  );
}

function changeLines(value, change, show, showGap, unit = "") {
  if (!change) return [];
  const tone = change.confirmed_drop ? "bad" : change.low > 0 ? "good" : "quiet";
  // Added rows and added rounds make the compared figure differ from the suite's own.
  const compared = show(change.after) !== show(value) && ` to ${show(change.after)} where compared`;
  return [
    [
      h(`b.toned.${tone}`, showGap(change.after - change.before), unit),
      ` from ${show(change.before)}`,
      compared,
    ],
    change.low !== change.high && `95% interval ${showGap(change.low)} to ${showGap(change.high)}`,
  ];
}

function figures(suite) {
  const points = (gap) => signed(gap * 100, 1);
  // Identical samples leave a margin that is only floating-point error.
  const margin = (value, show) => value > 1e-6 && ` ± ${show(value)}`;
  const was = (value, show) => value != null && `baseline ${show(value)}`;
  const measured = (now, before, show) => [show(now), null, now == null ? "not reported" : was(before, show)];
  const spent = [
    ["agent", suite.agent_usd],
    ["judge", suite.judge_usd || null],
  ].filter(([, usd]) => usd != null);
  return h(
    "dl.figures",
    figure(
      "Pass rate",
      percent(suite.pass_rate),
      margin(suite.pass_rate_margin, percent),
      ...changeLines(suite.pass_rate, suite.pass_rate_change, percent, points, " points"),
    ),
    figure(
      "Score",
      decimal(suite.score),
      margin(suite.score_margin, decimal),
      ...changeLines(suite.score, suite.score_change, decimal, (gap) => signed(gap, 3)),
    ),
    figure(
      "Cost a sample",
      ...measured(suite.usd_per_sample, suite.baseline_usd_per_sample, dollars),
      spent.length > 0 && `in all: ${spent.map(([who, usd]) => `${who} ${dollars(usd)}`).join(", ")}`,
    ),
    figure("Median time", ...measured(suite.median_seconds, suite.baseline_median_seconds, duration)),
    figure(
      "Samples scored",
      integer(suite.scored),
      ` of ${integer(suite.planned)}`,
      counted(suite.calls.agent, "agent call"),
      suite.calls.judge > 0 && counted(suite.calls.judge, "judge call"),
    ),
  );
}

function ruleView(rule) {
  return h(
    "li",
    icon(rule.verdict),
    h("code", rule.rule),
    h(
      "div",
      h("p", rule.message),
      rule.remedy && h("p.muted", rule.remedy),
      rule.paste && h("pre.text", rule.paste),
    ),
  );
}

function assertionTable(suite, showFailing) {
  const rate = (tally) =>
    h("td.number", tally ? `${percent(tally.passed / tally.of)} of ${integer(tally.of)}` : "–");
  const rows = suite.assertions.map(({ name, before, after }) =>
    h(
      "tr",
      h("td", h("button.link", { onclick: () => showFailing(suite, name) }, name)),
      rate(before),
      rate(after),
    ),
  );
  return table("Assertions", ["Assertion", h("th.number", "Baseline"), h("th.number", "This run")], rows);
}

function removedRows({ removed }) {
  const hidden = removed.length - MAX_REMOVED_SHOWN;
  const shown = removed.slice(0, MAX_REMOVED_SHOWN).map((id) => h("code", id));
  return h("p.wrap", shown, hidden > 0 && `and ${integer(hidden)} more in summary.json`);
}

function suiteNotes(suite) {
  const notes = [
    ...suite.notes,
    suite.sensitivity && `This suite ${suite.sensitivity} in pass rate.`,
    suite.models.length > 0 && `Answered by ${suite.models.join(", ")}.`,
    suite.judge_model && `Judged by ${suite.judge_model}.`,
    `The spec is ${suite.spec}.`,
  ];
  return h(
    "ul.notes",
    notes.filter(Boolean).map((note) => h("li", note)),
  );
}

function rowCounts(suite) {
  const counts = { compared: suite.compared, "re-graded": suite.regraded };
  Object.assign(counts, { added: suite.added.size, removed: suite.removed.length });
  const changes = Object.entries(counts).flatMap(([word, count]) =>
    count ? `${integer(count)} ${word}` : [],
  );
  return `${counted(suite.rows.size, "row")}${changes.length ? `: ${changes.join(", ")}` : ""}`;
}

/** What a closed suite shows. The figures line up, so that variants can be read against each other. */
function brief(suite) {
  const broken = suite.rules.filter((rule) => ["fail", "error"].includes(rule.verdict));
  const cells = [
    ["pass", percent(suite.pass_rate)],
    ["score", decimal(suite.score)],
    ["cost", dollars(suite.usd_per_sample)],
    ["time", duration(suite.median_seconds)],
  ];
  return [
    h("span.asked.closed", [...broken.map((rule) => rule.message), ...suite.warnings].join(" ")),
    suite.scored > 0 &&
      h(
        "span.brief.closed",
        cells.map(([label, value]) => h("span", h("small.muted", label), " ", value)),
      ),
  ];
}

export function suiteView(suite, open, showFailing) {
  return h(
    "details.card.suite",
    { open },
    h(
      "summary",
      h("h2", suite.label),
      pill(suite.verdict),
      h("span.muted.opened", rowCounts(suite)),
      brief(suite),
    ),
    suite.warnings.map((warning) => notice("warn", warning)),
    suite.planned > 0 && suite.verdict !== "skipped" && figures(suite),
    h("ul.rules", { "aria-label": "Gate rules" }, suite.rules.map(ruleView)),
    h(
      "div.folds",
      suite.assertions.length > 0 &&
        folded("Pass rate by assertion", () => assertionTable(suite, showFailing)),
      suite.removed.length > 0 &&
        folded(counted(suite.removed.length, "removed row"), () => removedRows(suite)),
      folded("About this suite", () => suiteNotes(suite), suite.notes.length > 0),
    ),
  );
}
