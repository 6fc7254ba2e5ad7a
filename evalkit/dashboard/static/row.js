// One row's history.

import { getJson, runAddress, suiteAddress } from "./api.js";
import { chart } from "./chart.js";
import { card, noneInScope, originCells, pageHeading, scopeControls } from "./parts.js";
import { fill, h, redraw, table } from "./report/dom.js";
import { counted, decimal, moment, percent } from "./report/format.js";
import { pill, tally } from "./report/marks.js";
import { pager } from "./report/rows.js";

const PAGE_SIZE = 50;
const Z = 1.96;
const LEGEND = "The band is a 95% interval. A blue dot passed; any other has the colour of its status below.";

/** Wilson's interval, which stays sensible for 0 of 3 and 3 of 3. */
function passRate({ passed, failed }) {
  const count = passed + failed;
  if (!count) return {};
  const centre = (passed + (Z * Z) / 2) / (count + Z * Z);
  const reach = (Z * Math.sqrt((passed * failed) / count + (Z * Z) / 4)) / (count + Z * Z);
  return { value: passed / count, low: Math.max(0, centre - reach), high: Math.min(1, centre + reach) };
}

function resultsTable(results) {
  const element = h("div");
  const columns = [
    "Status",
    "When",
    h("th.optional", "Branch"),
    h("th.optional", "Commit"),
    "Passed",
    h("th.number.optional", "Score"),
  ];
  const line = (result) =>
    h(
      "tr",
      h("td", pill(result.status)),
      h("td", h("a", { href: result.address }, moment(result.created * 1000))),
      originCells(result),
      h("td", tally(result)),
      h("td.number.optional", decimal(result.score)),
    );
  const turnTo = (page) => {
    const lines = results.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map(line);
    redraw(element, table("Results", columns, lines), pager(page, PAGE_SIZE, results.length, turnTo));
  };
  turnTo(0);
  return element;
}

export async function rowPage(main, suite) {
  const row = await getJson(`/suites/${suite}/row${location.search}`);
  const results = row.results.map((result) => ({
    ...result,
    state: result.status,
    address: `${runAddress(result.run)}#${new URLSearchParams({ row: row.id, in: result.position })}`,
  }));
  const charts = () =>
    h(
      "div.charts",
      chart(
        "Pass rate",
        results.map((result) => ({ ...result, ...passRate(result) })),
        percent,
        1,
      ),
      chart(
        "Score",
        results.map((result) => ({ ...result, value: result.score })),
        decimal,
        1,
      ),
    );
  fill(
    main,
    pageHeading(row.id, h("a", { href: suiteAddress(suite) }, row.suite.label), scopeControls(row)),
    row.asked && h("p.said.muted", row.asked),
    results.length
      ? [
          card("Over time", counted(results.length, "run"), charts()),
          h("footer", LEGEND),
          card("Results", null, resultsTable([...results].reverse())),
        ]
      : h("section.card", noneInScope("This row has no result")),
  );
}
