// The controls above the rows. `choose` takes a change to the selection.

import { dropdown, h } from "./dom.js";
import { integer } from "./format.js";
import { ROW_MARKS, toneOf, wordFor } from "./marks.js";
import { ADDED, BLOCKING, hasStatus } from "./selection.js";

const TYPING_PAUSE = 120;

function searchBox(selection, choose) {
  let timer;
  const box = h("input", {
    type: "search",
    value: selection.search,
    placeholder: "Search inputs, answers, reasoning…",
    "aria-label": "Search rows",
    "aria-keyshortcuts": "/",
    oninput: () => {
      clearTimeout(timer);
      timer = setTimeout(() => choose({ search: box.value }), TYPING_PAUSE);
    },
  });
  return box;
}

export function filterBar(report, selection, choose) {
  const filter = (key, label, anything, values, fewest) => {
    const distinct = [...new Set(values)].filter((value) => value != null).sort();
    const options = [["", anything], ...distinct.map((value) => [value, value])];
    return (
      distinct.length >= fewest &&
      dropdown(label, options, selection[key], (value) => choose({ [key]: value }))
    );
  };
  const { rows, suites } = report;
  const checked = suites.flatMap((suite) => suite.assertions.map(({ name }) => name));
  const assertions = checked.concat(rows.flatMap((row) => row.failing));
  return [
    searchBox(selection, choose),
    filter(
      "suite",
      "Suite",
      "All suites",
      suites.map((suite) => suite.name),
      2,
    ),
    filter(
      "variant",
      "Variant",
      "All variants",
      suites.map((suite) => suite.variant),
      2,
    ),
    filter(
      "tag",
      "Tag",
      "All tags",
      rows.flatMap((row) => row.tags),
      1,
    ),
    filter("assertion", "Failing assertion", "Failing assertion…", assertions, 1),
  ];
}

export function statusButtons(rows, selection, choose) {
  const button = (status, word, tone, count = rows.filter((row) => hasStatus(row, status)).length) => {
    const isChosen = (selection.status ?? "") === status;
    const attributes = { "aria-pressed": String(isChosen), "data-key": `status ${status}` };
    attributes.onclick = () => choose({ status: isChosen ? "" : status });
    return (count > 0 || isChosen) && h(`button.chip.${tone}`, attributes, word, " ", h("b", integer(count)));
  };
  return [
    button("", "All", "info", rows.length),
    button(BLOCKING, "Blocking", "bad"),
    Object.keys(ROW_MARKS).map((status) => button(status, wordFor(status), toneOf(status))),
    button(ADDED, "Added", "info"),
  ];
}
