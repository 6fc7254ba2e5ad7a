// The history of runs, where two can be picked and compared.

import { changeQuery, comparisonAddress, currentQuery, getJson, runAddress } from "./api.js";
import { noRunsYet, originCells, pageHeading, scopeControls } from "./parts.js";
import { dropdown, fill, h, redraw, table } from "./report/dom.js";
import { moment, percent } from "./report/format.js";
import { pill, wordFor } from "./report/marks.js";
import { pager } from "./report/rows.js";

const VERDICTS = [
  ["", "Any verdict"],
  ...["pass", "fail", "error", "skipped"].map((verdict) => [verdict, wordFor(verdict)]),
];
// The two may be on different pages, or found by different searches.
const PICKED = "evalkit-picked";
const picked = () => JSON.parse(sessionStorage.getItem(PICKED) ?? "[]");

function comparisonBar(pick) {
  const runs = picked().sort((first, second) => first.created - second.created);
  const compare = () => {
    sessionStorage.removeItem(PICKED);
    location.assign(comparisonAddress(runs[0].name, runs[1].name));
  };
  return [
    h("span.muted", runs.length ? runs.map((run) => run.name).join(" → ") : "Tick two runs to compare them."),
    runs.length > 0 && h("button.link", { onclick: () => pick([]) }, "Clear"),
    h("button.primary.aside", { onclick: compare, disabled: runs.length < 2 }, "Compare"),
  ];
}

function runLine(run, pick) {
  const { name, created } = run;
  const others = picked().filter((other) => other.name !== name);
  const checked = others.length < picked().length;
  const onchange = () => pick(checked ? others : [...others.slice(-1), { name, created }]);
  return h(
    "tr",
    h(
      "td",
      h("input", { type: "checkbox", checked, onchange, "aria-label": `Compare ${name}`, "data-key": name }),
    ),
    h("td", pill(run.verdict)),
    h(
      "td.name",
      h("a", { href: runAddress(name) }, moment(created * 1000)),
      h("code.optional.muted", name),
      run.partial && h("span.tag", { title: "Left out of the trends" }, run.partial),
      h("p.asked", run.headline),
    ),
    originCells(run),
    h("td.number.optional", percent(run.pass_rate)),
    h("td.optional.muted", run.source),
  );
}

export async function runsPage(main) {
  const query = currentQuery();
  const page = await getJson(`/runs${location.search}`);
  const search = h("input", {
    type: "search",
    value: query.search,
    placeholder: "Commit or run id",
    "aria-label": "Commit or run id",
  });
  search.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && changeQuery({ search: search.value }),
  );
  const verdict = dropdown("Verdict", VERDICTS, query.verdict, (chosen) => changeQuery({ verdict: chosen }));
  const columns = [
    h("th", { "aria-label": "Compare" }),
    "Verdict",
    "Run",
    h("th.optional", "Branch"),
    h("th.optional", "Commit"),
  ];
  columns.push(h("th.number.optional", "Pass rate"), h("th.optional", "Source"));
  const list = h("section.card");
  const pick = (runs) => {
    sessionStorage.setItem(PICKED, JSON.stringify(runs));
    redraw(
      list,
      h("header", comparisonBar(pick)),
      page.runs.length
        ? [
            table(
              "Runs",
              columns,
              page.runs.map((run) => runLine(run, pick)),
            ),
            pager(Number(query.page ?? 0), page.page_size, page.total, (target) =>
              changeQuery({ page: target }),
            ),
          ]
        : h("p.empty", "No run matches."),
    );
  };
  pick(picked());
  fill(
    main,
    pageHeading("Runs", null, search, verdict, scopeControls(page)),
    page.total || location.search ? list : noRunsYet(),
  );
}
