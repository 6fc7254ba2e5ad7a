// A whole run. The offline file and the dashboard both show it through this.

import { parseReport } from "./data.js";
import { fill, h } from "./dom.js";
import { suiteView, verdictView } from "./overview.js";
import { rowsView } from "./rows.js";
import { readSelection } from "./selection.js";

/** `host` is what a server can add: `fetchDetail(row)` and `historyLink(row)`. */
export function showReport(container, text, host = {}) {
  const report = parseReport(text);
  const rows = rowsView(report, host);
  const showFailing = ({ name, variant }, assertion) => {
    rows.select({ suite: name, variant, assertion });
    rows.element.scrollIntoView();
  };
  const needsReading = (suite) => report.suites.length === 1 || suite.verdict !== "pass" || suite.warnings.length > 0;
  fill(
    container,
    verdictView(report),
    report.suites.map((suite) => suiteView(suite, needsReading(suite), showFailing)),
    report.rows.length > 0 && rows.element,
    h("footer", `Run ${report.run.id} · evalkit ${report.evalkit} · Keys: / search, ↑ ↓ move, Enter open, j k next and previous row`),
  );
  document.title = `${report.headline} · evalkit`;
  rows.select(readSelection());
}
