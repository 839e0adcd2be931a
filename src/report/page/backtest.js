// A forecast's scores by period, beside its baselines.

const isError = (metric) => metric === "mean error";
const scoreText = (metric, value) => (value !== null && isError(metric) ? shortNumber(value) : decimal(value));

/** A period is {name, scores}, with a score or null for each of `entrants`. Null if there is nothing to draw. */
function backtestChart(metric, entrants, periods) {
  const series = entrants.map((name, k) => ({
    name: capitalised(name),
    mark: data.marks[k],
    dashed: k > 0,
    points: periods.map((period, x) => ({ x, y: period.scores[k] })).filter((point) => point.y !== null),
  }));
  if (periods.length < 2 || series[0].points.length === 0) return null;
  return chartCard({
    title: `${capitalised(metric)} by period`,
    note: isError(metric) ? "Lower is better." : "Higher is better.",
    series,
    xTitle: "period",
    xTicks: periods.map((_, x) => x),
    xText: (x) => (x === 0 || x === periods.length - 1 ? periods[x].name.slice(0, 10) : ""),
    inset: 24,
  });
}

/** The chart and the table. `columns` stand between a period's name and its scores. */
function backtestCards(metric, entrants, periods, columns = [], more = []) {
  const scores = entrants.map((name, k) =>
    ({ title: capitalised(name), numeric: true, cell: (period) => scoreText(metric, period.scores[k]) }));
  return [
    html("div", { class: "cards" }, backtestChart(metric, entrants, periods)),
    html("div", { class: "card scrolls backtest" },
      table([{ title: "Period", cell: (period) => period.name }, ...columns, ...scores], [...periods, ...more])),
  ];
}
