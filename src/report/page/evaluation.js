// The page of an evaluation: for each task, every metric against noise and against dimension.

const distinct = (values) => [...new Set(values)];
const ascending = (values) => distinct(values).sort((a, b) => a - b);
const percent = (share) => `${Number((100 * share).toPrecision(6))}%`;

const metricName = (metric) => capitalised(metric.replace(/\b(auc|ap|mrr|nmi|ari|f1)\b/g, (short) => short.toUpperCase()));

const trainedFirst = [...data.scores].sort((a, b) => a.baseline - b.baseline);
const methodNames = distinct(trainedFirst.map((score) => score.method));

function methodSeries(scores, pointsOf) {
  return [...groupedBy(scores, (score) => score.method)].map(([method, own]) => ({
    name: method,
    mark: data.marks[methodNames.indexOf(method) % data.marks.length],
    dashed: own[0].baseline,
    points: own.flatMap(pointsOf).sort((a, b) => a.x - b.x),
  }));
}

const pointAt = (x, score) => ({ x, y: score.mean, error: score.standard_error });

function noiseChart(metric, scores, dim) {
  const shown = scores.filter((score) => score.baseline || score.dim === dim);
  return chartCard({
    title: `${metric} by noise`,
    note: `At dimension ${dim}`,
    series: methodSeries(shown, (score) => pointAt(score.noise, score)),
    xTitle: "false links, as a share of the true ones",
    xTicks: ascending(shown.map((score) => score.noise)),
    xText: percent,
    inset: 16,
  });
}

/** The axis is logarithmic. A baseline has no dimension, so it is level. */
function dimensionChart(metric, scores, dims, noise) {
  const pointsOf = (score) => (score.baseline ? dims : [score.dim]).map((dim) => pointAt(Math.log2(dim), score));
  return chartCard({
    title: `${metric} by dimension`,
    note: noise ? `With ${percent(noise)} false links` : "Without false links",
    series: methodSeries(scores.filter((score) => score.noise === noise), pointsOf),
    xTitle: "dimension",
    xTicks: dims.map(Math.log2),
    xText: (tick) => String(Math.round(2 ** tick)),
    inset: 16,
  });
}

/** With one noise level and one dimension, the methods stand side by side. */
function methodChart(metric, scores) {
  return chartCard({
    title: metric,
    series: methodSeries(scores, (score) => pointAt(scores.indexOf(score), score)),
    xTitle: "method",
    xTicks: scores.map((_, i) => i),
    xText: () => "",
    inset: 40,
  });
}

function metricCharts(scores) {
  const metric = metricName(scores[0].metric);
  const noises = ascending(scores.map((score) => score.noise));
  const dims = ascending(scores.filter((score) => !score.baseline).map((score) => score.dim));
  const charts = [
    ...(noises.length > 1 ? dims.map((dim) => noiseChart(metric, scores, dim)) : []),
    ...(dims.length > 1 ? noises.map((noise) => dimensionChart(metric, scores, dims, noise)) : []),
  ];
  return charts.length > 0 ? charts : methodChart(metric, scores);
}

function scoreTable(scores) {
  const metricCell = (metric) => (row) => {
    const score = row.find((one) => one.metric === metric);
    if (!score) return "–";
    const error = score.standard_error;
    return [decimal(score.mean), error !== null && html("span", { class: "soft" }, ` ± ${decimal(error)}`)];
  };
  const columns = [
    ...(isOfRelation(scores[0]) ? [{ title: "Relation", cell: ([first]) => first.task.slice(RELATION_TASK.length) }] : []),
    { title: "Method", cell: ([first]) => [first.method, first.baseline && html("span", { class: "soft" }, " (baseline)")] },
    { title: "False links", numeric: true, cell: ([first]) => percent(first.noise) },
    { title: "Dimension", numeric: true, cell: ([first]) => first.dim || "–" },
    { title: "Seeds", numeric: true, cell: ([first]) => first.runs.length },
    ...distinct(scores.map((score) => score.metric)).map((metric) =>
      ({ title: metricName(metric), numeric: true, cell: metricCell(metric) })),
  ];
  const byNoise = [...scores].sort((a, b) => a.noise - b.noise);
  const rows = groupedBy(byNoise, (score) => JSON.stringify([score.task, score.noise, score.method, score.dim]));
  return html("div", { class: "card scrolls" }, table(columns, [...rows.values()]));
}

function taskSection([task, scores]) {
  const metrics = [...groupedBy(scores.filter((score) => score.mean !== null), (score) => score.metric).values()];
  const charts = html("div", { class: "cards filled" }, metrics.slice(0, 1).map(metricCharts));
  const onchange = (event) => setChildren(charts, metricCharts(metrics[event.target.selectedIndex]));
  const options = metrics.map(([first]) => html("option", {}, metricName(first.metric)));
  return html("section", {},
    html("div", { class: "spread" },
      html("h2", {}, capitalised(task.replace("-", " "))),
      html("label", {}, "Draw ", html("select", { class: "control", onchange }, options))),
    charts,
    scoreTable(scores));
}

setChildren(byId("notes"), data.notes.map((note) => html("li", {}, note)));
const RELATION_TASK = "links: ";
const isOfRelation = (score) => score.task.startsWith(RELATION_TASK);
const PERIOD_TASK = "labels: ";
const ofPeriods = data.scores.filter((score) => score.task.startsWith(PERIOD_TASK));

function backtestSection() {
  const periods = [...groupedBy(ofPeriods, (score) => score.task)].map(([task, own]) =>
    ({ name: task.slice(PERIOD_TASK.length), scores: own.map((score) => score.mean) }));
  const means = groupedBy(data.scores.filter((score) => score.task === "labels"), (score) => score.method);
  const metrics = [...means.values()][0].map(({ metric }, k) =>
    ({ title: metricName(metric), numeric: true, cell: (row) => scoreText(metric, row[k].mean) }));
  byId("lead").textContent = "Each period is scored by a fit that had not seen its labels. Dashed lines are baselines.";
  return html("section", {}, html("h2", {}, "Backtest"),
    backtestCards(ofPeriods[0].metric, methodNames, periods),
    html("div", { class: "card scrolls backtest" },
      table([{ title: "Mean over the periods", cell: ([first]) => capitalised(first.method) }, ...metrics], [...means.values()])));
}

setChildren(byId("tasks"), ofPeriods.length > 0 ? backtestSection() :
  [...groupedBy(trainedFirst.filter((score) => !isOfRelation(score)), (score) => score.task)].map(taskSection),
  data.scores.some(isOfRelation) && html("section", {}, html("h2", {}, "Links, by relation"), scoreTable(data.scores.filter(isOfRelation))));
