// Figures as text. What was not reported is a dash, never a zero.

const UNKNOWN = "–";
const known = (show) => (value) => (value == null ? UNKNOWN : show(value));
const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const WHOLE = new Intl.NumberFormat("en");
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const integer = known((value) => WHOLE.format(value));
export const dollars = known((value) => `$${value >= 1 ? value.toFixed(2) : THREE_DIGITS.format(value)}`);
export const shortCommit = (commit) => commit?.slice(0, 7) ?? "";

// Rounding must not hide the one failure in 10,000.
const inside = (share) =>
  share > 1e-9 && share < 1 - 1e-9 ? Math.min(Math.max(share, 0.001), 0.999) : share;
export const percent = known((share) => `${Number((inside(share) * 100).toFixed(1))}%`);
export const decimal = known((score) => inside(score).toFixed(3).replace(/0$/, ""));

export const duration = known((seconds) => {
  if (seconds >= 1) return `${THREE_DIGITS.format(seconds)} s`;
  return `${Number((seconds * 1000).toPrecision(seconds < 0.01 ? 2 : 3))} ms`;
});

export function signed(value, digits) {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : `${value < 0 ? "−" : "+"}${size}`;
}

export function counted(count, noun, plural = `${noun}s`) {
  return `${integer(count)} ${count === 1 ? noun : plural}`;
}

export function moment(time) {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? String(time) : MOMENT.format(date);
}

export function asText(value) {
  return typeof value === "string" ? value : (JSON.stringify(value, null, 2) ?? "");
}

/** JSON with spaces at which it can wrap. A string in JSON holds no raw line break, so none is changed. */
export function oneLine(value) {
  const json = value == null ? "" : JSON.stringify(value, null, 1);
  return json.replace(/(,?)\n */g, (_, comma) => comma && ", ");
}
