// The panel with one row: what was asked, and each of its samples.

import { answerView, comparedAnswers, tellingSample, variantAnswers } from "./answers.js";
import { parseDetail, variantsOf } from "./data.js";
import { folded, h, notice, redraw } from "./dom.js";
import { counted, decimal } from "./format.js";
import { icon, pill } from "./marks.js";
import { conversationView, part, resultsView, textBlock, toolCallsView, usageView } from "./sample.js";

const FURTHER_RUNS = {
  round: "Added rounds",
  confirm: "Run again to confirm",
  top_up: "Run again for later comparisons",
};

async function loadDetail(row, host) {
  const json = !row.isWhole && host.fetchDetail ? await host.fetchDetail(row) : row.stored;
  return json ? parseDetail(json) : null;
}

function standing({ comparison, passed, failed, errored, score }) {
  const figures = `${errored ? `, ${errored} errored` : ""}. Score ${decimal(score)}.`;
  if (!comparison) return `Passed ${passed} of ${passed + failed + errored}${figures}`;
  const { before, after, assertion } = comparison;
  const subject = assertion ? [h("b", assertion), " passed"] : "Passed";
  return [
    subject,
    ` ${before.passed} of ${before.of} in the baseline, ${after.passed} of ${after.of} here${figures}`,
  ];
}

function questionView(record) {
  const history =
    record.messages?.length > 0 &&
    folded(
      `History: ${counted(record.messages.length, "message")}`,
      () => conversationView(record.messages),
      record.input == null,
    );
  return [
    h(
      "div.columns",
      record.input != null && part("Input", textBlock(record.input)),
      record.expected != null && part("Expected", textBlock(record.expected)),
    ),
    history,
  ];
}

function sampleView(sample, baseline, scoresOnly) {
  const { messages, tool_calls: calls, context } = sample.response ?? {};
  return [
    scoresOnly
      ? sample.error && part("Error", answerView(sample))
      : part("Answer", baseline.length ? comparedAnswers(baseline, sample) : answerView(sample)),
    sample.results?.length > 0 && part("Assertions", resultsView(sample.results)),
    calls && part("Tool calls", toolCallsView(calls)),
    messages?.length > 0 && part("Conversation", conversationView(messages)),
    context != null && part("Context", textBlock(context)),
    part("Usage and cost", usageView(sample)),
  ];
}

function samplesView(row, { samples, baseline }, scoresOnly) {
  const element = h("div");
  const show = (chosen) => {
    const button = (sample) => {
      const attributes = { "aria-pressed": String(sample === chosen), "data-key": `sample ${sample.index}` };
      return h(
        "button.sample",
        { ...attributes, onclick: () => show(sample) },
        icon(sample.status),
        sample.index + 1,
      );
    };
    const group = ([purpose, label]) => {
      const members = samples.filter((sample) => sample.purpose === purpose);
      return (
        members.length > 0 &&
        h("div", { role: "group", "aria-label": label }, h("h3", label), members.map(button))
      );
    };
    const groups = Object.entries({ planned: "Samples", ...FURTHER_RUNS });
    redraw(element, h("div.samples", groups.map(group)), sampleView(chosen, baseline, scoresOnly));
  };
  const blamed = row.comparison?.assertion;
  const failsIt = (sample) =>
    sample.results?.some(({ name, status }) => name === blamed && status === "failed");
  const statuses = { improved: ["passed"], errored: ["errored"] }[row.status] ?? ["failed", "errored"];
  show(samples.find(failsIt) ?? tellingSample(samples, ...statuses));
  return element;
}

async function rowBody(report, row, host, open) {
  const twinRows = variantsOf(report, row.suite).flatMap((suite) => suite.rows.get(row.id) ?? []);
  const twins = await Promise.all(
    twinRows.map(async (twin) => ({ row: twin, detail: await loadDetail(twin, host) })),
  );
  const { detail } = twins.find((twin) => twin.row === row);
  const where = "samples.jsonl, in the run's folder, has them all, and so does evalkit dashboard.";
  if (!detail)
    return [
      row.asked && part("Input", textBlock(row.asked)),
      notice("info", `This row's samples were left out to keep the file small. ${where}`),
    ];
  return [
    detail.excerpt &&
      notice("info", `This is one of the row's samples, with long texts and lists cut. ${where}`),
    report.scores_only && notice("info", "This run stored scores only: no input, answer or reasoning."),
    questionView(detail.record),
    twins.length > 1 && !report.scores_only && variantAnswers(twins, open),
    detail.samples.length
      ? samplesView(row, detail, report.scores_only)
      : h("p.empty", "This row has no samples."),
  ];
}

/** `neighbour(row, step)` gives the row before or after; `opened(row)` hears of each row, and null at the end. */
export function rowDialog(report, host, { neighbour, opened }) {
  let current = null;
  const step = (by) => neighbour(current, by) && open(neighbour(current, by));
  const element = h("dialog.detail", {
    "aria-labelledby": "row-title",
    onclose: () => element.open || opened((current = null)),
    onclick: (event) => event.target === element && element.close(),
    onkeydown: (event) => {
      const by = { j: 1, k: -1 }[event.key];
      if (by && !event.target.matches("select") && !event.ctrlKey && !event.metaKey) step(by);
    },
  });

  function heading(row) {
    const stepper = (label, key, by) => {
      const attributes = { "aria-label": `${label} row`, title: `${label} row (${key})`, "data-key": label };
      attributes["aria-disabled"] = String(!neighbour(row, by));
      return h("button", { ...attributes, onclick: () => step(by) }, by < 0 ? "↑" : "↓");
    };
    const close = h("button", { onclick: () => element.close(), "data-key": "close" }, "Close");
    return h(
      "header",
      h(
        "div.title",
        pill(row.status),
        h("h2", { id: "row-title" }, row.id),
        stepper("Previous", "k", -1),
        stepper("Next", "j", 1),
        close,
      ),
      h("p", standing(row), Boolean(row.blocks) && h("b.toned.bad", " It blocks the merge.")),
      h(
        "p.wrap.muted",
        h("span", row.suite.label),
        h("code", row.line == null ? row.suite.dataset : `${row.suite.dataset}:${row.line}`),
        row.tags.map((tag) => h("span.tag", tag)),
        host.historyLink?.(row),
      ),
    );
  }

  async function open(row) {
    opened((current = row));
    const body = h(
      "div.body",
      { tabindex: 0, role: "region", "aria-label": "The row's samples" },
      h("p.empty", "Loading…"),
    );
    redraw(element, h("div.sheet", heading(row), body));
    const isStepping = element.contains(document.activeElement);
    if (!element.open) element.showModal();
    if (!isStepping) body.focus();
    redraw(body, await rowBody(report, row, host, open).catch((error) => notice("bad", error.message)));
  }

  return { element, open };
}
