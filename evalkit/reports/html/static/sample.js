// The parts of one sample: its assertions, conversation, tool calls and usage.

import { folded, h } from "./dom.js";
import { asText, counted, decimal, dollars, duration, integer, oneLine } from "./format.js";
import { icon } from "./marks.js";

const LONG_MESSAGE = 1200;
const RESULT_ORDER = ["failed", "errored", "passed", "skipped"];

/** Any JSON value. Long ones scroll, so the keyboard must be able to reach them. */
export function textBlock(value, content = asText(value)) {
  const isEmpty = asText(value) === "";
  return h(
    typeof value === "string" ? "div.text" : "pre.text",
    { tabindex: asText(value).length > 400 && 0 },
    isEmpty ? h("i.muted", "empty") : content,
  );
}

export function part(title, ...content) {
  return h("section.part", h("h3", title), content);
}

export function resultsView(results) {
  const ordered = [...results].sort(
    (a, b) => RESULT_ORDER.indexOf(a.status) - RESULT_ORDER.indexOf(b.status),
  );
  const item = ({ name, status, score, message, reasoning }) =>
    h(
      "li",
      icon(status),
      h(
        "div",
        h(
          "p",
          h("b", name),
          (reasoning || score % 1 > 0) && score != null && h("span.muted", ` score ${decimal(score)}`),
        ),
        status === "skipped" && h("p.muted", "Not asked, since a prerequisite failed."),
        message && h("p.said", message),
        reasoning && h("blockquote.said", reasoning),
      ),
    );
  return h("ul.results", ordered.map(item));
}

function toolCallView({ name, arguments: given, result }) {
  if (given == null && result == null) return h("p.call.bare", h("code", name));
  const brief = (typeof given === "string" ? given : oneLine(given)).slice(0, 300);
  const call = folded([h("code", name), h("span.asked", brief)], () => [
    h("h4", "Arguments"),
    given == null ? h("p.muted", "Not reported") : textBlock(given),
    result != null && [h("h4", "Result"), textBlock(result)],
  ]);
  call.classList.add("call");
  return call;
}

export function toolCallsView(calls) {
  return calls.length ? h("div.calls", calls.map(toolCallView)) : h("p.muted", "The agent called no tool.");
}

function messageView(message) {
  // A dataset's history is as its author wrote it, so nothing about a message's shape is certain.
  const { role, content, tool_calls: calls } = message ?? {};
  const text = content == null ? "" : asText(content);
  const isAside = role === "tool" || (role === "system" && text.length > LONG_MESSAGE);
  const callOf = (call) => ({ ...call, ...call?.function, name: asText(call?.function?.name ?? call?.name) });
  return h(
    "li",
    { "data-role": asText(role) },
    h("span.role", asText(role)),
    h(
      "div",
      text &&
        (isAside
          ? folded(h("span.asked", text.slice(0, 300)), () => textBlock(content))
          : textBlock(content)),
      Array.isArray(calls) && calls.length > 0 && toolCallsView(calls.map(callOf)),
    ),
  );
}

export function conversationView(messages) {
  return h("ol.conversation", messages.map(messageView));
}

export function usageView({ response = {}, spend = {} }) {
  const { usage = {} } = response;
  const facts = [
    ["Model", response.model],
    ["Provider", response.provider],
    ["Failed over from", response.failovers?.join(", ") || null],
    ["Time", response.seconds, duration],
    ["Input tokens", usage.input_tokens, integer],
    ["Output tokens", usage.output_tokens, integer],
    ["Cache read", usage.cache_read_tokens, integer],
    ["Cache written", usage.cache_write_tokens, integer],
    ["Agent's cost", spend.agent_usd ?? response.cost_usd, dollars],
    ["Judge's cost", spend.judge_calls && !spend.judge_unpriced ? (spend.judge_usd ?? 0) : null, dollars],
    ["Judge calls", spend.judge_calls, integer],
    ["Attempts", spend.agent_calls > 1 ? spend.agent_calls : null, integer],
    ["Steps", response.steps, integer],
    ["Finish reason", response.finish_reason],
    ["Awaiting approval", response.pending_approvals?.length || null, (count) => counted(count, "call")],
  ].filter(([, value]) => value != null);
  // A number too long for JavaScript arrives as raw JSON.
  const fact = ([label, value, show]) =>
    h("div", h("dt", label), h("dd", typeof value === "number" ? show(value) : asText(value)));
  return facts.length ? h("dl.facts", facts.map(fact)) : h("p.muted", "Nothing was reported.");
}
