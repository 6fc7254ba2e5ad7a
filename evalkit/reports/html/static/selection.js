// Which rows are shown, and in what order. It is kept in the address, so a view can be linked to.

import { searchableText } from "./data.js";

export const ADDED = "added";
export const BLOCKING = "blocking";

const NATURAL = new Intl.Collator("en", { numeric: true });
const shareOf = (tally) => (tally?.of ? tally.passed / tally.of : null);
const SORT_VALUES = new Map([
  ["status", (row) => row.rank],
  ["id", (row) => row.id],
  ["baseline", (row) => shareOf(row.comparison?.before)],
  ["passed", (row) => shareOf({ passed: row.passed, of: row.passed + row.failed })],
  ["score", (row) => row.score],
  ["cost", (row) => row.usd],
  ["time", (row) => row.seconds],
]);

export function readSelection() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function rememberSelection(selection) {
  const query = new URLSearchParams(Object.entries(selection).filter(([, value]) => value));
  history.replaceState(null, "", `#${query}`);
}

export function hasStatus(row, status) {
  if (status === ADDED) return row.suite.added.has(row.id);
  return status === BLOCKING ? Boolean(row.blocks) : row.status === status;
}

/** The rows that pass every filter but the status, whose buttons show counts of these. */
export function matchingRows(rows, { search, tag, assertion, suite, variant }) {
  const words = (search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter(
    (row) =>
      (!tag || row.tags.includes(tag)) &&
      (!assertion || row.failing.includes(assertion)) &&
      (!suite || row.suite.name === suite) &&
      (!variant || row.suite.variant === variant) &&
      words.every((word) => searchableText(row).includes(word)),
  );
}

/** Unknown values come last in either direction. */
export function sortedRows(rows, { sort, descending }) {
  const valueOf = SORT_VALUES.get(sort) ?? SORT_VALUES.get("status");
  const compare = sort === "id" ? NATURAL.compare : (first, second) => first - second;
  const sign = descending ? -1 : 1;
  const valued = rows.filter((row) => valueOf(row) != null);
  valued.sort((first, second) => sign * compare(valueOf(first), valueOf(second)));
  return valued.concat(rows.filter((row) => valueOf(row) == null));
}
