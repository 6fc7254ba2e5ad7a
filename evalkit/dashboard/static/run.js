// A run's report, and two runs compared, in the views of report.html.

import {
  comparisonAddress,
  currentQuery,
  getJson,
  getText,
  rowAddress,
  runAddress,
  withQuery,
} from "./api.js";
import { ALL_BRANCHES } from "./parts.js";
import { h } from "./report/dom.js";
import { showReport } from "./report/report.js";

/** Gives the name of the run before this one. */
async function show(main, name, baseline) {
  const report = (values) => getText(withQuery(`${runAddress(name)}/report`, { baseline, ...values }));
  const [{ suites, previous }, text] = await Promise.all([getJson(runAddress(name)), report()]);
  showReport(main, text, {
    fetchDetail: (row) => report({ suite: row.suite.number, row: row.id }),
    historyLink: (row) => {
      const suite = suites.find(({ label }) => label === row.suite.label);
      return (
        suite &&
        h("a", { href: rowAddress(suite.key, row.id, { branch: ALL_BRANCHES }) }, "This row's history")
      );
    },
  });
  return previous;
}

export async function runPage(main, name) {
  const previous = await show(main, name);
  const comparison =
    previous && h("a.aside", { href: comparisonAddress(previous, name) }, "Compare with the run before →");
  main.prepend(h("p.wrap", h("span.muted", `Run ${name}`), comparison));
}

export async function comparisonPage(main) {
  const { baseline, current } = currentQuery();
  if (!baseline || !current) return location.replace("/runs");
  await show(main, current, baseline);
  const link = (name) => h("a", { href: runAddress(name) }, name);
  const swap = h("a.aside", { href: comparisonAddress(current, baseline) }, "Swap them");
  main.prepend(h("p.wrap", h("span.muted", "Run ", link(current), " compared with ", link(baseline)), swap));
}
