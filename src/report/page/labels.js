// What drives the labels, and how the held-back ones were answered.

function importanceCard(rows) {
  const most = Math.max(...rows.map(([, share]) => share));
  return html("div", { id: "importance", class: "card" },
    html("h3", {}, "The columns that matter most"),
    html("p", { class: "soft small" },
      "Each one's share of what moves the answers. That is what the model uses, which need not be a cause."),
    rows.map(([title, share]) => barRow(title, `${(100 * share).toFixed(1)}%`, share / most)));
}

function precisionRecallCard({ cases, rare }) {
  const share = rare.cases / cases;
  const points = (pairs) => pairs.map(([x, y]) => ({ x, y }));
  const card = chartCard({
    title: `Precision and recall of “${rare.label}”`,
    note: "Going down the list of held-back nodes: the share that have the label, against the share of all such nodes found.",
    series: [
      { name: "the model", mark: data.marks[0], points: points(rare.recall_and_precision) },
      { name: "always the majority", mark: data.marks[1], dashed: true, points: points([[0, share], [1, share]]) },
    ],
    xTitle: "recall",
    xTicks: roundTicks(0, 1),
  });
  return filled(card, { id: "precision-recall" }, [...card.children]);
}

/** Values that span orders of magnitude get logarithmic axes. */
function predictedAndTrueCard({ true_and_predicted: pairs, mean_error: error }) {
  const values = pairs.flat().sort((a, b) => a - b);
  const logs = values[0] > 0 && values.at(-1) > 30 * values[values.length >> 1];
  const place = logs ? Math.log10 : (value) => value;
  const [low, high] = [place(values[0]), place(values.at(-1))];
  const ticks = roundTicks(low, high, logs ? 1 : Number.MIN_VALUE + 1e-6 * Math.abs(high));
  const text = (tick) => shortNumber(logs ? 10 ** tick : tick);
  const card = chartCard({
    title: "Predicted against true",
    note: `${counted(pairs.length, "held-back node")}, with the prediction upwards. The mean error is ${shortNumber(error)}.`,
    series: [
      { name: "a node", mark: data.marks[0], scattered: true, points: pairs.map(([x, y]) => ({ x: place(x), y: place(y) })) },
      { name: "exactly right", mark: data.marks[1], dashed: true, points: [low, high].map((x) => ({ x, y: x })) },
    ],
    xTitle: "true value",
    xTicks: ticks,
    yTicks: ticks,
    xText: text,
    yText: text,
  });
  return filled(card, { id: "predicted-and-true" }, [...card.children]);
}

const heldLabels = run.validation.labels;
setChildren(byId("label-cards"),
  data.importance?.length > 0 && importanceCard(data.importance),
  heldLabels?.rare && precisionRecallCard(heldLabels),
  heldLabels?.true_and_predicted && predictedAndTrueCard(heldLabels));
byId("label-section").hidden = byId("label-cards").children.length === 0;
