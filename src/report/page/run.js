// The parts that come from the run record: what was read, the scores, the curves and the options.

const run = data.run;

const TASK_WORDS = {
  links: { title: run.input.time ? "Finding later links" : "Finding hidden links", unit: "link" },
  typed_links: { title: "Completing hidden links", unit: "link end", name: "links" },
  lists: { title: "Listing each node's new links", unit: "list", name: "lists of new links" },
  repeat_lists: { title: "The same, with repeats", unit: "list", name: "lists with repeats" },
  labels: { title: "Predicting hidden labels", unit: "labelled node" },
  attributes: { title: "Finding hidden attributes", unit: "attribute value" },
};
const METRIC_WORDS = {
  AUC: "How often a hidden one outscores a random one; guessing gives 0.5",
  MRR: "The mean of 1 over the right answer's rank; always first gives 1",
  "NDCG@20": "How high the right answers stand in a list of 20; all of them first gives 1",
  accuracy: "How often the likeliest label is right",
  "R²": "The share of the variance that is explained; the mean gives 0",
};
const BASELINE_WORDS = {
  neighbours: run.input.label_kind === "number" ? "from the neighbours" : "counting neighbours",
  majority: "always the majority",
  mean: "always the mean",
  propagated: "spreading attributes",
};
const CURVE_WORDS = {
  loss: { title: "Losses", note: "On the training data. Lower is better." },
  validation: { title: "Validation scores", note: "On the held-back data. Higher is better." },
  weights: { title: "Task weights", note: "How much each task counted in the loss." },
};

const taskNames = [...new Set([...Object.keys(TASK_WORDS), ...Object.keys(run.validation)])];
const validated = taskNames.filter((task) => task in run.validation);

/**
 * "close" is a lead of under two standard errors, taken as those of a share of the cases.
 * Where the majority is hard to beat, the order of the rare label's list decides.
 */
function standing(task) {
  const entry = run.validation[task];
  const byOrder = entry.rare && entry.baseline_name === "majority";
  const { score, baseline, cases } = byOrder ? { score: entry.rare.auc, baseline: 0.5, cases: 3 * entry.rare.cases } : entry;
  if (score <= baseline) return "no better";
  const share = entry.metric === "R²" ? 0.5 : baseline;
  return score - baseline < 2 * Math.sqrt((share * (1 - share)) / cases) ? "close" : "better";
}
const tasksThatAre = (wanted) => validated.filter((task) => standing(task) === wanted);

function scoreCard(task) {
  const { metric, cases, score, baseline, baseline_name: baselineName, baselines = {}, rare } = run.validation[task];
  const { title, unit } = TASK_WORDS[task] ?? { title: task, unit: "case" };
  const shown = task.endsWith("lists") ? baselines : { [baselineName]: baseline, ...(rare && { majority: baselines.majority }) };
  return html("div", { class: "card score" },
    html("h3", {}, title),
    html("p", { class: "soft small" },
      `${capitalised(metric)} on ${counted(cases, unit)}. `,
      METRIC_WORDS[metric] && `${METRIC_WORDS[metric]}.`),
    barRow("The model", decimal(score), score),
    Object.entries(shown).map(([name, value]) => barRow(`Untrained: ${BASELINE_WORDS[name] ?? name}`, decimal(value), value, "soft")),
    standing(task) === "close" && html("p", { class: "note small" }, "With so few cases, this lead could be luck."),
    standing(task) === "no better" && html("p", { class: "warning small" }, "Warning: the model does no better than this baseline."));
}

function rareLabelCard({ cases, rare }) {
  const share = rare.cases / cases;
  const bars = (name, score, baseline) =>
    [barRow(name, decimal(score), score), barRow("always the majority", decimal(baseline), baseline, "soft")];
  return html("div", { id: "rare-label", class: "card score" },
    html("h3", {}, `Finding “${rare.label}”`),
    html("p", { class: "soft small" },
      `${withCommas(rare.cases)} of the ${withCommas(cases)} have it. These judge the list of nodes, likeliest first.`),
    bars("AUC", rare.auc, 0.5),
    bars("Average precision", rare.average_precision, share),
    bars(`Precision of the top ${rare.top}`, rare.precision_at_top, share));
}

function verdict() {
  if (run.inherited) {
    return "Unknown. Nothing was held back, so the model was not tested. It keeps the calibration of the model that it started from.";
  }
  if (validated.length === 0) {
    return "Unknown. The graph is too small to hold anything back, so the model was not tested and its scores are not calibrated.";
  }
  const [better, close, weak] = ["better", "close", "no better"].map(tasksThatAre);
  const clause = (words, tasks) => tasks.length > 0 && `${words} on ${new Intl.ListFormat("en-GB").format(tasks.map((task) => TASK_WORDS[task]?.name ?? task))}`;
  const clauses = [clause("does better", better), clause("is only slightly ahead", close), clause("does no better", weak)];
  const ifBetter = weak.length > 0 ? "In part" : "Yes";
  const otherwise = close.length > 0 ? "Not clearly" : "No";
  return `${better.length > 0 ? ifBetter : otherwise}. Beside the best untrained baseline, on data held back from training, ` +
    `the model ${clauses.filter(Boolean).join("; it ")}.`;
}

function curveCard([family, curves]) {
  const names = Object.keys(curves);
  if (names.length === 0) return null;
  const order = [...new Set([...taskNames.filter((task) => !task.endsWith("lists") && task !== "typed_links"), ...names])];
  const series = order.filter((name) => name in curves).map((name) => ({
    name,
    mark: data.marks[order.indexOf(name) % data.marks.length],
    points: curves[name].epochs.map((epoch, i) => ({ x: epoch, y: curves[name].values[i] })),
  }));
  const words = CURVE_WORDS[family] ?? { title: capitalised(family) };
  return chartCard({ ...words, series, xTitle: "epoch", xTicks: roundTicks(0, run.epochs, 1) });
}

function trainingSummary() {
  const later = run.epochs - run.validated_epochs;
  if (validated.length === 0 || later === 0) return `It ran for ${counted(run.epochs, "epoch")}.`;
  return `It ran for ${counted(run.validated_epochs, "epoch")} without the held-back data, then for ${withCommas(later)} more with it.`;
}

setChildren(byId("read"),
  html("p", {}, `Read ${run.summary} Fitted ${run.options.method}, with ${counted(run.options.dim, "number")} for each node.`),
  run.reading.warnings.map((warning) => html("p", { class: "note small" }, warning)));
byId("verdict").textContent = verdict();
byId("verdict").classList.toggle("warning", tasksThatAre("better").length === 0);
setChildren(byId("scores"), validated.map(scoreCard), run.validation.labels?.rare && rareLabelCard(run.validation.labels));
byId("training-summary").textContent = trainingSummary();
setChildren(byId("curves"), Object.entries(run.curves).map(curveCard));
byId("version").textContent = `This model was fitted by graphkeel ${run.version}.`;
byId("command").textContent = run.command;
setChildren(byId("options"), Object.entries(run.options).map(([name, value]) =>
  html("li", { class: "spread" }, html("span", { class: "soft" }, `--${name}`), html("span", {}, String(value)))));
