// Line and scatter charts, with error bars where the points have them.

const CHART = { width: 360, height: 220, left: 44, right: 14, top: 10, bottom: 38 };

/** About four round numbers, from at or below `low` to at or above `high`. */
function roundTicks(low, high, leastStep = 1e-4) {
  const rough = Math.max((high - low) / 5, leastStep);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length: count }, (_, i) => Number(((first + i) * step).toPrecision(10)));
}

/** Maps the range of `ticks` to [from, to]. */
function linearScale(ticks, from, to) {
  const [low, high] = [ticks[0], ticks.at(-1)];
  return (value) => (high === low ? (from + to) / 2 : from + ((value - low) / (high - low)) * (to - from));
}

function chartAxes({ xTicks, yTicks, xTitle, xText, yText }, x, y) {
  const { width, height, left, right, bottom } = CHART;
  const centred = { "text-anchor": "middle" };
  return [
    yTicks.map((tick) => [
      svg("path", { class: "grid", d: `M${left} ${y(tick)}H${width - right}` }),
      svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, yText(tick)),
    ]),
    xTicks.map((tick) => svg("text", { x: x(tick), y: height - bottom + 16, ...centred }, xText(tick))),
    svg("text", { x: (left + width - right) / 2, y: height - 4, ...centred }, xTitle),
  ];
}

/** A long curve gets a few marks, so that it can be told from the others without its colour. */
function chartSeries({ name, mark, dashed, scattered, points }, x, y) {
  if (scattered) {
    return svg("g", { class: "series", fill: mark.colour, opacity: 0.5 },
      points.map((point) => svg("circle", { cx: x(point.x), cy: y(point.y), r: 2 })));
  }
  const spacing = Math.ceil(points.length / 8);
  const marked = points.filter((point, i) => "error" in point || (points.length - 1 - i) % spacing === 0);
  const line = points.map((point) => `${x(point.x)},${y(point.y)}`).join(" ");
  const errorBar = (point) => {
    const [low, high] = [y(point.y - point.error), y(point.y + point.error)];
    return svg("path", { class: "error-bar", d: `M${x(point.x) - 3} ${low}h6m-3 0V${high}m-3 0h6` });
  };
  const describe = (point) => `${name}: ${decimal(point.y)}${point.error ? ` ± ${decimal(point.error)}` : ""}`;
  return svg("g", { class: "series", stroke: mark.colour, "stroke-width": 1.8, fill: "none" },
    svg("polyline", { points: line, "stroke-dasharray": dashed ? "5 4" : "none" }),
    marked.filter((point) => point.error).map(errorBar),
    marked.map((point) =>
      svg("path",
        { d: mark.shape, fill: mark.colour, stroke: "none", transform: `translate(${x(point.x)} ${y(point.y)}) scale(3.4)` },
        svg("title", {}, describe(point)))));
}

/**
 * A card with one chart. A series is {name, mark, dashed, scattered, points: [{x, y, error}]}.
 * `xTicks` ascend and span the points. `inset` keeps marks at the ends clear of the frame.
 */
function chartCard({ title, note, series, xTitle, xTicks, yTicks: givenTicks, xText = String, yText = String, inset = 0 }) {
  const { width, height, left, right, top, bottom } = CHART;
  const points = series.flatMap((one) => one.points);
  const yTicks = givenTicks ?? roundTicks(
    points.reduce((low, point) => Math.min(low, point.y - (point.error ?? 0)), Infinity),
    points.reduce((high, point) => Math.max(high, point.y + (point.error ?? 0)), -Infinity));
  const x = linearScale(xTicks, left + inset, width - right - inset);
  const y = linearScale(yTicks, height - bottom, top);
  return html("div", { class: "card" },
    html("h3", {}, title),
    note && html("p", { class: "soft small" }, note),
    svg("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
      chartAxes({ xTicks, yTicks, xTitle, xText, yText }, x, y),
      series.map((one) => chartSeries(one, x, y))),
    html("div", { class: "legend" }, series.map((one) => html("span", {}, markIcon(one.mark), one.name))));
}
