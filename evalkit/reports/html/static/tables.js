// One page of rows: as a list, or with each variant in a column of its own.

import { variantsOf } from "./data.js";
import { h, table } from "./dom.js";
import { decimal, dollars, duration } from "./format.js";
import { pill, tally } from "./marks.js";

function sortingHeading(selection, choose, key, label, kind = "") {
  const isSorted = (selection.sort ?? "status") === key;
  const onclick = () => choose({ sort: key, descending: isSorted && !selection.descending ? "1" : "" });
  return h(
    `th${kind}`,
    { "aria-sort": isSorted && (selection.descending ? "descending" : "ascending") },
    h("button.sort", { onclick, "data-key": `sort ${key}` }, label),
  );
}

function nameCell(row, showsSuite) {
  return h(
    "td.name",
    h("button.link.opens", row.id),
    showsSuite && h("span.muted", showsSuite),
    row.suite.added.has(row.id) && h("span.tag.info", "added"),
    row.tags.slice(0, 4).map((tag) => h("span.tag", tag)),
    row.asked && h("p.asked", row.asked),
  );
}

function baselineCell({ comparison }) {
  if (!comparison) return h("td.optional.muted", "–");
  const { passed, of } = comparison.before;
  return h(
    "td.optional",
    tally({ passed, failed: of - passed }),
    comparison.assertion && h("p.asked", comparison.assertion),
  );
}

export function listTable(report, rows, { selection, choose, open }) {
  const heading = (...column) => sortingHeading(selection, choose, ...column);
  const hasBaseline = report.suites.some((suite) => suite.compared);
  const hasCost = report.suites.some((suite) => suite.usd_per_sample != null);
  const hasTime = report.suites.some((suite) => suite.median_seconds != null);
  const columns = [
    heading("status", "Status"),
    heading("id", "Row"),
    h("th.optional", "Failing assertions"),
    hasBaseline && heading("baseline", "Baseline", ".optional"),
    heading("passed", hasBaseline ? "This run" : "Passed"),
    heading("score", "Score", ".number.optional"),
    hasCost && heading("cost", "Cost", ".number.optional"),
    hasTime && heading("time", "Time", ".number.optional"),
  ];
  const line = (row) =>
    h(
      "tr.clickable",
      { onclick: () => open(row), "data-blocks": Boolean(row.blocks) },
      h("td", pill(row.status)),
      nameCell(row, report.suites.length > 1 && row.suite.label),
      h("td.optional.failing.asked", { title: row.failing.join(", ") }, row.failing.join(", ")),
      hasBaseline && baselineCell(row),
      h("td", tally(row)),
      h("td.number.optional", decimal(row.score)),
      hasCost && h("td.number.optional", dollars(row.usd)),
      hasTime && h("td.number.optional", duration(row.seconds)),
    );
  return table("Rows", columns.filter(Boolean), rows.map(line));
}

/** Of each row's variants, only the first in this list. */
export function oncePerRow(rows) {
  const seen = new Set();
  return rows.filter(({ suite, id }) => {
    const key = JSON.stringify([suite.name, id]);
    return !seen.has(key) && seen.add(key);
  });
}

export function variantTable(report, rows, { open }) {
  const variants = [...new Set(report.suites.map((suite) => suite.variant))];
  const hasSeveralSpecs = new Set(report.suites.map((suite) => suite.name)).size > 1;
  const cell = (row, variant) => {
    const twin = variantsOf(report, row.suite)
      .find((suite) => suite.variant === variant)
      ?.rows.get(row.id);
    if (!twin) return h("td.muted", "–");
    const onclick = (event) => {
      event.stopPropagation();
      open(twin);
    };
    return h("td", h("button.plain.cell", { onclick }, pill(twin.status), tally(twin)));
  };
  const line = (row) =>
    h(
      "tr.clickable",
      { onclick: () => open(row) },
      nameCell(row, hasSeveralSpecs && row.suite.name),
      variants.map((variant) => cell(row, variant)),
    );
  return table(
    "Rows by variant",
    ["Row", ...variants.map((variant) => variant ?? "No variant")],
    rows.map(line),
  );
}
