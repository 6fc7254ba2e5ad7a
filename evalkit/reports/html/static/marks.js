// How verdicts and statuses look. Each has a shape and a word, so none relies on colour.

import { h, svg } from "./dom.js";
import { counted } from "./format.js";

const ICONS = {
  tick: "M3.5 8.5l3 3 6-7",
  cross: "M4 4l8 8M12 4l-8 8",
  alert: "M8 3.5v5.5M8 12.2v.3",
  dash: "M4 8h8",
  down: "M8 3v10M4 9l4 4 4-4",
  up: "M8 13V3M4 7l4-4 4 4",
  wave: "M2 9c2-5 4-3 6-1s4 4 6-1",
  query: "M5.5 6a2.5 2.5 0 1 1 3.7 2.2c-.8.4-1.2.8-1.2 1.6M8 12.6v.2",
};

// [tone, icon, word], and for a row's status what it means.
const VERDICT_MARKS = {
  pass: ["good", "tick", "Passed"],
  fail: ["bad", "cross", "Failed"],
  error: ["warn", "alert", "No verdict"],
  skipped: ["quiet", "dash", "Skipped"],
};
export const ROW_MARKS = {
  regressed: ["bad", "down", "Regressed", "Confirmed worse than in the baseline"],
  suspect: ["warn", "query", "Suspect", "Looks worse than in the baseline, but is not confirmed"],
  accepted: ["info", "down", "Accepted", "The spec accepts a regression of this row"],
  errored: ["warn", "alert", "Errored", "Samples could not be scored"],
  failing: ["bad", "cross", "Failing", "Passes no sample"],
  flaky: ["odd", "wave", "Flaky", "Passes some samples and fails others"],
  improved: ["good", "up", "Improved", "Better than in the baseline"],
  passing: ["good", "tick", "Passing", "Passes every sample"],
  not_run: ["quiet", "dash", "Not run", "Has no samples"],
};
const MARKS = {
  ...VERDICT_MARKS,
  ...ROW_MARKS,
  passed: VERDICT_MARKS.pass,
  failed: VERDICT_MARKS.fail,
};

export const toneOf = (state) => MARKS[state][0];
export const wordFor = (state) => MARKS[state][2];

function glyph(state) {
  return svg(
    "svg",
    { viewBox: "0 0 16 16", "aria-hidden": "true" },
    svg("path", { d: ICONS[MARKS[state][1]] }),
  );
}

export function icon(state) {
  return h(`span.icon.${toneOf(state)}`, { role: "img", "aria-label": wordFor(state) }, glyph(state));
}

export function pill(state) {
  return h(`span.pill.${toneOf(state)}`, { title: MARKS[state][3] }, glyph(state), wordFor(state));
}

/** A row's samples as a small bar with "2 of 3" beside it. */
export function tally({ passed, failed, errored = 0 }) {
  const parts = [
    ["good", passed],
    ["bad", failed],
    ["warn", errored],
  ].filter(([, count]) => count);
  if (!parts.length) return h("span.muted", "–");
  return h(
    "span.tally",
    { title: `${counted(passed, "sample")} passed, ${failed} failed, ${errored} errored` },
    h(
      "span.bar",
      parts.map(([tone, count]) => h(`span.${tone}`, { style: { flexGrow: count } })),
    ),
    `${passed} of ${passed + failed + errored}`,
  );
}
