// Answers beside each other: the baseline's and this run's, or each variant's.

import { differences } from "./diff.js";
import { dropdown, fill, h } from "./dom.js";
import { asText, oneLine } from "./format.js";
import { icon, pill, tally, wordFor } from "./marks.js";
import { part, textBlock } from "./sample.js";

const COLUMN_CHARACTERS = 60;

/** The sample that best shows a row: one that ended in the first of `statuses` that any did. */
export function tellingSample(samples, ...statuses) {
  return (
    statuses.map((status) => samples.find((sample) => sample.status === status)).find(Boolean) ?? samples[0]
  );
}

const answerOf = (sample) => sample?.response?.output ?? "";

export function answerView(sample) {
  if (sample?.response) return textBlock(answerOf(sample));
  return h("pre.text.error", sample?.error || "No answer is stored.");
}

function marked(before, after) {
  const sides = differences(asText(before), asText(after));
  return [
    [before, "del"],
    [after, "ins"],
  ].map(([value, tag], side) =>
    textBlock(
      value,
      sides[side].map(({ text, differs }) => (differs ? h(tag, text) : text)),
    ),
  );
}

function callLines(sample) {
  return (sample.response.tool_calls ?? []).map((call) => `${call.name}(${oneLine(call.arguments)})`);
}

function comparedCalls(before, after) {
  const sides = [before, after].map(callLines);
  // Calls that wrap would run into each other.
  const gap = sides.flat().some((line) => line.length > COLUMN_CHARACTERS) ? "\n\n" : "\n";
  const lists = sides.map((lines) => lines.join(gap));
  if (lists[0] === lists[1]) return null;
  const column = (block, side) =>
    h("div.mono", h("h4", side ? "This run's tool calls" : "The baseline's tool calls"), block);
  return h("div.columns", marked(...lists).map(column));
}

/** The baseline's answer beside the new one, with the differences marked. */
export function comparedAnswers(baseline, sample) {
  const element = h("div");
  const options = baseline.map((old, index) => [
    String(index),
    `Sample ${index + 1}: ${wordFor(old.status).toLowerCase()}`,
  ]);
  const first = tellingSample(baseline, sample.status === "passed" ? "failed" : "passed");
  const picker =
    baseline.length > 1 &&
    dropdown("Baseline sample", options, String(baseline.indexOf(first)), (index) => show(baseline[index]));

  function show(before) {
    const hadFocus = document.activeElement === picker;
    const bothAnswered = before.response && sample.response;
    const [left, right] = bothAnswered
      ? marked(answerOf(before), answerOf(sample))
      : [before, sample].map(answerView);
    const isSame = bothAnswered && asText(answerOf(before)) === asText(answerOf(sample));
    fill(
      element,
      h(
        "div.columns",
        h("div.before", h("h4", icon(before.status), "Baseline", picker), left),
        h(
          "div.after",
          h("h4", icon(sample.status), "This run", isSame && h("span.muted", "the same answer")),
          right,
        ),
      ),
      bothAnswered && comparedCalls(before, sample),
    );
    if (hadFocus) picker.focus();
  }

  show(first);
  return element;
}

/** `twins` are the same row in each variant, as {row, detail}. */
export function variantAnswers(twins, open) {
  const column = ({ row, detail }) =>
    h(
      "div",
      h(
        "h4",
        h("button.link", { onclick: () => open(row) }, row.suite.variant),
        pill(row.status),
        tally(row),
      ),
      answerView(detail && tellingSample(detail.samples, "failed")),
    );
  return part("Variants", h("div.columns.variants", twins.map(column)));
}
