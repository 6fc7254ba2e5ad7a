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
  // One suite is open, so that the rows stay within reach: the first that explains the verdict.
  const decisive = report.suites.find((suite) => suite.verdict === report.verdict);
  fill(
    container,
    verdictView(report),
    report.suites.map((suite) => suiteView(suite, suite === decisive, showFailing)),
    report.rows.length > 0 && rows.element,
    h(
      "footer",
      `Run ${report.run.id} · evalkit ${report.evalkit} · Keys: / search, ↑ ↓ move, Enter open, j k next and previous row`,
    ),
  );
  document.title = `${report.headline} · evalkit`;
  rows.select(readSelection());
}
