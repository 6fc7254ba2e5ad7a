// Every suite over time, and one suite with its most and least steady rows.

import { getJson, rowAddress, runAddress, suiteAddress } from "./api.js";
import { chart } from "./chart.js";
import { card, noneInScope, noRunsYet, pageHeading, scopeControls } from "./parts.js";
import { fill, h, table } from "./report/dom.js";
import { counted, decimal, dollars, duration, integer, percent } from "./report/format.js";
import { pill } from "./report/marks.js";

const CHARTS = [
  ["pass_rate", "Pass rate", percent, 1],
  ["score", "Score", decimal, 1],
  ["usd", "Cost a sample", dollars],
  ["seconds", "Median time", duration],
];
const LEGEND =
  "Bands are 95% intervals. A red dot is a run that failed the gate, an amber one a run with no verdict.";

function charts({ points }) {
  if (!points.length) return noneInScope("This suite has no whole run");
  const series = (figure) =>
    points.map((point) => ({
      ...point,
      value: point[figure],
      low: point[`${figure}_low`],
      high: point[`${figure}_high`],
      state: point.verdict,
      address: runAddress(point.run),
    }));
  return h(
    "div.charts",
    CHARTS.map(([figure, title, ...scale]) => chart(title, series(figure), ...scale)),
  );
}

function standing({ points }) {
  return points.length > 0 && [pill(points.at(-1).verdict), h("span.muted", counted(points.length, "run"))];
}

export async function overviewPage(main) {
  const page = await getJson(`/suites${location.search}`);
  const hasSeveralSources = new Set(page.suites.map((suite) => suite.repository)).size > 1;
  const suiteCard = (suite) => {
    const href = suiteAddress(suite.key);
    const source = hasSeveralSources && h("span.tag", suite.repository ?? "outside CI");
    const more = suite.points.length > 0 && h("a.aside", { href }, "Flaky and never-failed rows →");
    return h(
      page.suites.length > 1 ? "section.card.several" : "section.card",
      h("header", h("h2", h("a", { href }, suite.label)), source, standing(suite), more),
      charts(suite),
    );
  };
  // Suites with nothing to show go last.
  page.suites.sort((first, second) => !first.points.length - !second.points.length);
  const content = page.suites.length ? [page.suites.map(suiteCard), h("footer", LEGEND)] : noRunsYet();
  fill(main, pageHeading("Trends", null, scopeControls(page)), content);
}

function rowLink(suite, { id, asked }) {
  return h("td.name", h("a", { href: rowAddress(suite.key, id) }, id), asked && h("p.asked", asked));
}

/** A bar for each run, as green as its samples. */
function strip(recent) {
  const bar = ([passed, failed, errored]) => {
    const parts = [
      ["bad", failed],
      ["warn", errored],
      ["good", passed],
    ].filter(([, count]) => count);
    return h(
      "span",
      parts.map(([tone, count]) => h(`span.${tone}`, { style: { flexGrow: count } })),
    );
  };
  const label = recent.map(([passed, failed]) => `${passed} of ${passed + failed}`).join(", ");
  return h("div.strip", { role: "img", "aria-label": `Passed ${label}` }, recent.map(bar));
}

function flakiest(suite) {
  const columns = [
    "Row",
    h("th.optional", "Oldest to newest"),
    h("th.number", { title: "Runs in which some samples passed and some failed" }, "Mixed runs"),
    h("th.number", { title: "Times that it failed a whole run again, after recovering" }, "Relapses"),
  ];
  const line = (row) =>
    h(
      "tr",
      rowLink(suite, row),
      h("td.optional", strip(row.recent)),
      h("td.number", row.mixed),
      h("td.number", row.relapses),
    );
  const content = suite.flakiest.length
    ? table("Flakiest rows", columns, suite.flakiest.map(line))
    : h("p.empty", "No row is flaky.");
  return card("Flakiest rows", `in the last ${counted(suite.recent_runs, "run")}`, content);
}

function neverFailed(suite) {
  const { never_failed: rows, never_failed_count: count } = suite;
  const line = (row) =>
    h("tr", rowLink(suite, row), h("td.number", integer(row.runs)), h("td.number", integer(row.passed)));
  const columns = ["Row", h("th.number", "Runs"), h("th.number", "Samples")];
  const content = count
    ? table("Rows that have never failed", columns, rows.map(line))
    : h("p.empty", "Every row has failed at some time.");
  const rest = count > rows.length && h("p.pager.muted", `and ${integer(count - rows.length)} more`);
  return card("Never failed", `${counted(count, "row")}, in any stored run on any branch`, content, rest);
}

export async function suitePage(main, key) {
  const suite = await getJson(`/suites/${key}${location.search}`);
  fill(
    main,
    pageHeading(suite.label, suite.repository, scopeControls(suite)),
    h(
      "section.card",
      suite.points.length > 0 && h("header", h("h2", "Over time"), standing(suite)),
      charts(suite),
    ),
    suite.points.length > 0 && [h("footer", LEGEND), h("div.pair", flakiest(suite), neverFailed(suite))],
  );
}
