// What several pages are made of.

import { changeQuery, currentQuery } from "./api.js";
import { dropdown, h } from "./report/dom.js";
import { shortCommit } from "./report/format.js";

export const ALL_BRANCHES = "*";
const PERIODS = [
  ["", "All time"],
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
  ["365", "Last year"],
];

export function scopeControls({ branch, branches }) {
  const named = [...new Set([...branches, branch])].filter((name) => name !== ALL_BRANCHES);
  const options = [[ALL_BRANCHES, "All branches"], ...named.map((name) => [name, name])];
  return [
    dropdown("Branch", options, branch, (chosen) => changeQuery({ branch: chosen })),
    dropdown("Period", PERIODS, currentQuery().days, (days) => changeQuery({ days })),
  ];
}

/** Also names the browser's tab. */
export function pageHeading(title, above, ...controls) {
  document.title = `${title} · evalkit`;
  return h("div.heading", h("div", above && h("p.muted", above), h("h1", title)), h("div.filters", controls));
}

export function card(title, explanation, ...content) {
  return h("section.card", h("header", h("h2", title), explanation && h("span.muted", explanation)), content);
}

export function originCells({ branch, commit_sha: commit, dirty }) {
  return [
    h("td.optional.branch", { title: branch }, branch && h("span.tag", branch)),
    h(
      "td.optional",
      h("code", { title: commit }, shortCommit(commit)),
      Boolean(dirty) && h("span.muted", " + edits"),
    ),
  ];
}

export const noneInScope = (what) =>
  h(
    "p.empty",
    `${what} on this branch in this period. `,
    h("button.link", { onclick: () => changeQuery({ branch: ALL_BRANCHES, days: "" }) }, "Show every run"),
  );

export const noRunsYet = () =>
  h(
    "section.card",
    h(
      "p.empty",
      "There are no whole runs yet. Make one here with ",
      h("code", "evalkit run"),
      ", or bring in a repository's with ",
      h("code", "evalkit dashboard import"),
      ".",
    ),
  );
