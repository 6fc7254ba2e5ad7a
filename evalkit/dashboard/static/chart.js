// One figure over time: a line, its 95% interval as a band, and a mark on each run that did not pass.

import { timeTicks, valueTicks } from "./axes.js";
import { fill, h, svg } from "./report/dom.js";
import { moment, shortCommit } from "./report/format.js";
import { toneOf, wordFor } from "./report/marks.js";

const HEIGHT = 170;
const MARGIN = { top: 8, right: 8, bottom: 22, left: 54 };
const ROOM_FOR_A_DOT = 9;

function scales(points, width, ceiling) {
  const ends = points.flatMap(({ value, low, high }) => [low ?? value, high ?? value]);
  const ticks = valueTicks(Math.min(...ends), Math.max(...ends), ceiling);
  const [start, end] = [points[0].created, points.at(-1).created];
  const share = (time) => (end > start ? (time - start) / (end - start) : 0.5);
  return {
    ticks,
    times: timeTicks(start, end, width > 420 ? 5 : 3),
    x: (time) => MARGIN.left + share(time) * (width - MARGIN.left - MARGIN.right),
    y: (value) =>
      MARGIN.top +
      ((ticks.at(-1) - value) / (ticks.at(-1) - ticks[0])) * (HEIGHT - MARGIN.top - MARGIN.bottom),
  };
}

function drawing(points, width, show, { ticks, times, x, y }) {
  const trace = (list, end) =>
    list
      .map((point) => `${x(point.created).toFixed(1)},${y(point[end] ?? point.value).toFixed(1)}`)
      .join(" ");
  const isSparse = points.length * ROOM_FOR_A_DOT < width;
  const anchor = (time) =>
    x(time) <= MARGIN.left ? "start" : x(time) >= width - MARGIN.right - 1 ? "end" : "middle";
  const dot = ({ created, value, state }) =>
    (isSparse || toneOf(state) !== "good") &&
    svg("circle", { class: `dot ${toneOf(state)}`, cx: x(created), cy: y(value), r: isSparse ? 3.5 : 2.5 });
  return [
    ticks.map((tick) => [
      svg("line", { class: "grid", x1: MARGIN.left, x2: width - MARGIN.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: MARGIN.left - 8, y: y(tick) + 4, "text-anchor": "end" }, show(tick)),
    ]),
    times.map(([time, label]) =>
      svg("text", { x: x(time), y: HEIGHT - 4, "text-anchor": anchor(time) }, label),
    ),
    svg("polygon", {
      class: points.length > 1 ? "band" : "band lone",
      points: `${trace(points, "high")} ${trace([...points].reverse(), "low")}`,
    }),
    svg("polyline", { class: isSparse ? "line" : "line dense", points: trace(points, "value") }),
    points.map(dot),
  ];
}

/** `points` are {created, value, low, high, state, address, branch, commit_sha}, oldest first. */
export function chart(title, allPoints, show, ceiling) {
  const points = allPoints.filter((point) => point.value != null);
  if (!points.length) return h("figure.chart", h("figcaption", h("h3", title)), h("p.empty", "Not reported"));
  const [value, about] = [h("span.value"), h("p.asked", { "aria-live": "polite" })];
  const cursor = svg("line", { class: "cursor", y1: MARGIN.top, y2: HEIGHT - MARGIN.bottom });
  let scale, chosen;

  function choose(index) {
    chosen = Math.max(0, Math.min(points.length - 1, index));
    const point = points[chosen];
    const hasInterval = point.low != null && point.low !== point.high;
    fill(
      value,
      show(point.value),
      hasInterval && h("small", { title: "95% interval" }, ` ${show(point.low)} to ${show(point.high)}`),
    );
    const facts = [
      moment(point.created * 1000),
      point.branch,
      shortCommit(point.commit_sha),
      wordFor(point.state),
    ];
    fill(about, facts.filter(Boolean).join(" · "));
    if (scale) cursor.setAttribute("transform", `translate(${scale.x(point.created)})`);
  }

  function chooseNearest(event) {
    const offset = event.clientX - plot.getBoundingClientRect().left;
    const distances = points.map((point) => Math.abs(scale.x(point.created) - offset));
    choose(distances.lastIndexOf(Math.min(...distances)));
  }

  const plot = svg("svg", {
    height: HEIGHT,
    tabindex: 0,
    role: "img",
    "aria-label": `${title} over ${points.length} runs. The arrow keys choose a run, and Enter opens it.`,
    onpointermove: chooseNearest,
    onpointerleave: (event) => event.pointerType === "mouse" && choose(Infinity),
    onclick: (event) => {
      chooseNearest(event);
      if (event.pointerType !== "touch") location.assign(points[chosen].address);
    },
    onkeydown: (event) => {
      const target = { ArrowLeft: chosen - 1, ArrowRight: chosen + 1, Home: 0, End: Infinity }[event.key];
      if (event.key === "Enter") location.assign(points[chosen].address);
      if (target === undefined) return;
      event.preventDefault();
      choose(target);
    },
  });
  const figure = h("figure.chart", h("figcaption", h("h3", title), value, about), plot);
  new ResizeObserver(() => {
    scale = scales(points, plot.clientWidth, ceiling);
    fill(plot, drawing(points, plot.clientWidth, show, scale), cursor);
    choose(chosen);
  }).observe(figure);
  choose(Infinity);
  return figure;
}
