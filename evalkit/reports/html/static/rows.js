// The section with the rows: filters, one page of the table, and the row that is open.

import { rowDialog } from "./detail.js";
import { fill, h, notice, redraw } from "./dom.js";
import { filterBar, statusButtons } from "./filters.js";
import { counted, integer } from "./format.js";
import { hasStatus, matchingRows, readSelection, rememberSelection, sortedRows } from "./selection.js";
import { listTable, oncePerRow, variantTable } from "./tables.js";

const PAGE_SIZE = 100;

export function pager(page, size, total, turnTo) {
  const [first, last] = [page * size, Math.min(total, (page + 1) * size)];
  const button = (label, target, isOff) =>
    h(
      "button",
      { onclick: () => isOff || turnTo(target), "aria-disabled": String(isOff), "data-key": label },
      label,
    );
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    h("span.muted", { role: "status" }, `${integer(first + 1)}–${integer(last)} of ${integer(total)}`),
    total > size && [button("Previous", page - 1, page === 0), button("Next", page + 1, last === total)],
  );
}

function omissions(rows, host) {
  const partial = rows.filter((row) => !row.isWhole);
  if (!partial.length) return null;
  const absent = partial.filter((row) => !row.stored).length;
  const counts = [
    partial.length > absent &&
      `${counted(partial.length - absent, "row has", "rows have")} one shortened sample`,
    absent > 0 && `${counted(absent, "row has", "rows have")} figures only`,
  ];
  const rest = host.fetchDetail
    ? "Each loads in full when you open it."
    : "samples.jsonl, in the run's folder, has them all.";
  return notice(
    "info",
    `To keep this page quick, ${counts.filter(Boolean).join(" and ")}, and the search sees no more than that. `,
    `The rows that matter most were kept whole first. ${rest}`,
  );
}

function moveBetweenRows(event) {
  const step = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  const target = step && event.target.matches(".opens") && event.target.closest("tr")[step];
  if (!target) return;
  event.preventDefault();
  target.querySelector(".opens").focus();
}

export function rowsView(report, host) {
  let selection, shown;
  const filters = h("div.filters");
  const results = h("div", { onkeydown: moveBetweenRows });
  const hasVariants = new Set(report.suites.map((suite) => suite.name)).size < report.suites.length;
  const dialog = rowDialog(report, host, {
    neighbour: (row, step) => (shown.includes(row) ? shown[shown.indexOf(row) + step] : undefined),
    opened: (row) => {
      Object.assign(selection, { row: row?.id, in: row && String(row.suite.number) });
      rememberSelection(selection);
    },
  });

  function choose(change) {
    Object.assign(selection, { page: "" }, change);
    rememberSelection(selection);
    draw();
  }

  function layoutSwitch() {
    const button = (label, layout) => {
      const attributes = { "aria-pressed": String((selection.layout ?? "") === layout), "data-key": label };
      return h("button", { ...attributes, onclick: () => choose({ layout }) }, label);
    };
    return h("div.switch", button("List", ""), button("Variants side by side", "variants"));
  }

  function draw() {
    const matching = matchingRows(report.rows, selection);
    const byVariant = hasVariants && selection.layout === "variants";
    shown = sortedRows(
      selection.status ? matching.filter((row) => hasStatus(row, selection.status)) : matching,
      selection,
    );
    if (byVariant) shown = oncePerRow(shown);
    const page = Math.max(
      0,
      Math.min(parseInt(selection.page, 10) || 0, Math.ceil(shown.length / PAGE_SIZE) - 1),
    );
    const onPage = shown.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
    const turnTo = (target) => {
      choose({ page: String(target) });
      element.scrollIntoView();
    };
    redraw(
      results,
      h("div.chips", statusButtons(matching, selection, choose), hasVariants && layoutSwitch()),
      shown.length > 0
        ? [
            (byVariant ? variantTable : listTable)(report, onPage, { selection, choose, open: dialog.open }),
            pager(page, PAGE_SIZE, shown.length, turnTo),
          ]
        : h(
            "p.empty",
            { role: "status" },
            "No row matches. ",
            h("button.link", { onclick: () => select({}) }, "Clear the filters"),
          ),
    );
  }

  /** Replaces the whole selection. */
  function select(chosen) {
    selection = chosen;
    rememberSelection(selection);
    fill(filters, filterBar(report, selection, choose));
    draw();
    const linked = report.suites[parseInt(selection.in, 10) || 0]?.rows.get(selection.row);
    if (linked) dialog.open(linked);
  }

  const element = h(
    "section.card.rows",
    h("header", h("h2", "Rows"), filters),
    omissions(report.rows, host),
    results,
    dialog.element,
  );
  addEventListener("hashchange", () => select(readSelection()));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select") || dialog.element.open) return;
    event.preventDefault();
    filters.querySelector("input").focus();
  });
  return { element, select };
}
