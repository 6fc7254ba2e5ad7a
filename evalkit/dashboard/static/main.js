// Shows the page that the address names.

import { getJson } from "./api.js";
import { fill, h, notice } from "./report/dom.js";
import { masthead } from "./report/masthead.js";
import { rowPage } from "./row.js";
import { comparisonPage, runPage } from "./run.js";
import { runsPage } from "./runs.js";
import { sessionControls, signInForm } from "./session.js";
import { overviewPage, suitePage } from "./trends.js";

const PAGES = [
  [/^\/$/, overviewPage],
  [/^\/runs$/, runsPage],
  [/^\/runs\/(.+)$/, runPage],
  [/^\/compare$/, comparisonPage],
  [/^\/suites\/(\d+)$/, suitePage],
  [/^\/suites\/(\d+)\/row$/, rowPage],
];

function navigation() {
  const inRuns = /^\/(runs|compare)/.test(location.pathname);
  const link = (href, label, isCurrent) => h("a", { href, "aria-current": isCurrent && "page" }, label);
  return h(
    "nav.tabs",
    { "aria-label": "Pages of the dashboard" },
    link("/", "Trends", !inRuns),
    link("/runs", "Runs", inRuns),
  );
}

const main = h("main", { "aria-busy": "true" }, h("p.empty", "Loading…"));
const controls = h("div.controls");
document.body.append(masthead(navigation(), controls), main);

const [pattern, page] = PAGES.find(([candidate]) => candidate.test(location.pathname));
try {
  await Promise.all([
    getJson("/session").then((session) => fill(controls, sessionControls(session))),
    page(main, ...location.pathname.match(pattern).slice(1).map(decodeURIComponent)),
  ]);
} catch (error) {
  fill(main, error.status === 401 ? signInForm() : notice("bad", error.message));
  main.querySelector("input")?.focus();
}
main.setAttribute("aria-busy", "false");
