// The four tables of things to look at first. A table that the model cannot fill is left out.

const ROWS_AT_FIRST = 6;

/** A row about a link has either of its ends' types. */
const isAboutType = (row, type) =>
  (Array.isArray(row) ? [row[0], row[1][0]] : [row.node]).some((node) => isOfType(node, type));

function findingsCard(type, name, title, note, columns, footer = null) {
  const rows = data.findings[name]?.filter((row) => isAboutType(row, type));
  if (!rows) return null;
  return html("div", { id: name.replace("_", "-"), class: "card" },
    html("h3", {}, title),
    html("p", { class: "soft small" }, note),
    rows.length > 0 ? table(columns, rows, ROWS_AT_FIRST) : "There are none.",
    footer);
}

const numberColumn = (title, key, text = chance) => ({ title, numeric: true, cell: (row) => text(row[key]) });
const labelCell = (row) =>
  [nodeName(row.node), html("div", { class: "soft small" }, `Labelled ${row.label}, but predicted ${row.predicted}`)];
const nodeColumn = { title: "Node", cell: (row) => nodeName(row.node) };

/** A row is [node, relation], then whether the link is a reply, and the name of its relation. */
function pairColumns(measure) {
  const pairCell = ([source, packed, isReply, name]) => {
    const relation = relationOf(packed);
    return [nodeName(source), name ? ` – ${name} → ` : run.input.directed ? " → " : " – ", nodeName(relation.node), reasons({ ...relation, isReply }, source)];
  };
  return [
    { title: "Link", cell: pairCell },
    numberColumn(measure, 1, (packed) => chance(relationOf(packed).value)),
  ];
}

function showFindings(type) {
  byId("findings-type").textContent = type === ALL_TYPES ? "" : `They are about “${data.types[type]}”, as the map is.`;
  setChildren(byId("findings"),
    findingsCard(type, "predicted_links", "Predicted links",
      `Pairs that are not linked, and that the model ${run.input.time ? "expects to be next" : "thinks should be"}${data.x.length < data.node_count ? ", with an end in the sample" : ""}. ` +
      (data.span ? `The probability is that of an event in ${data.span}.` :
        `The probability assumes that ${100 * data.missing_share}% of all links are missing.`) +
      (data.measured_probabilities ? "" : " It is rough, as this model did not measure it on held-back links."),
      pairColumns("Probability")),
    findingsCard(type, "suspect_links", "Suspect links",
      "Links that the rest of the graph supports least. Say which are true and which false to get a better list.",
      [...pairColumns("Trust"), { title: "Verdict", cell: verdictButtons }], reviewBar()),
    findingsCard(type, "doubtful_labels", "Labels that the model disagrees with",
      "Nodes whose links and attributes point to another label than the one given.",
      [{ title: "Node", cell: labelCell }, numberColumn("Probability", "probability")]),
    findingsCard(type, "suspect_nodes", "Suspect nodes",
      "Nodes whose links, taken together, look most like random ones.",
      [nodeColumn, numberColumn("Links", "links", withCommas), numberColumn("Trust", "trust")]));
}
