// Where a chart's grid lines and labels go.

const DAY = 86_400;
const dateFormat = (options) => new Intl.DateTimeFormat(undefined, options);
const CLOCK = dateFormat({ hour: "numeric", minute: "2-digit" });
const DATE = dateFormat({ month: "short", day: "numeric" });
const MONTH = dateFormat({ month: "short", year: "numeric" });

/** About four round values that enclose `low` and `high`, never below 0 nor above `ceiling`. */
export function valueTicks(low, high, ceiling = Infinity) {
  // A figure that hardly moves must look as if it hardly moves.
  const padding = Math.max(0, (ceiling === 1 ? 0.1 : high / 5 || 1) - (high - low)) / 2;
  [low, high] = [Math.max(0, low - padding), Math.min(ceiling, high + padding)];
  const rough = (high - low) / 4;
  const magnitude = 10 ** Math.floor(Math.log10(rough));
  const step = [1, 2, 5, 10].find((factor) => factor * magnitude >= rough) * magnitude;
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  return Array.from({ length: last - first + 1 }, (_, index) =>
    Number(((first + index) * step).toPrecision(12)),
  );
}

/** [time, label] pairs, evenly spaced, with no label twice. */
export function timeTicks(start, end, count) {
  const format = end - start > 365 * DAY ? MONTH : end - start > DAY ? DATE : CLOCK;
  const times = Array.from({ length: count }, (_, index) => start + ((end - start) * index) / (count - 1));
  const ticks = times.map((time) => [time, format.format(time * 1000)]);
  return ticks.filter(([, label], index) => label !== ticks[index - 1]?.[1]);
}
