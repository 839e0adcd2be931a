// What the page says about one node. The compact forms of the data are described in details.hpp.

const LINKS_AT_FIRST = 8;
const ARROWS = [null, "→ ", "← ", "↔ "];

function relationOf([node, thousandths, neighbourCount = 0, neighbours = [], attributeCount = 0, attributes = [], because = [], steps = []]) {
  const value = thousandths === null ? null : thousandths / 1000;
  return { node, value, neighbourCount, neighbours, attributeCount, attributes, because, steps };
}

function detailsOf(node) {
  const [degree, labels, guesses, attributeCount, attributes, ...lists] = data.details[node];
  const [links, nearest, predicted] = lists.slice(0, 3).map((list) => list.map(relationOf));
  lists[3]?.forEach((direction, k) => { links[k].arrow = ARROWS[direction]; });
  lists[4]?.forEach((isReply, k) => { predicted[k].isReply = isReply; });
  lists[5]?.forEach((number, k) => { predicted[k].arrow = `${run.input.relations[number].name} → `; });
  return { degree, labels, guesses, attributeCount, attributes, links, nearest, predicted };
}

/** A node's name: a button that chooses it, if it is on the map. */
function nodeName(node) {
  if (!isMapped(node)) return html("span", { title: "Not in the map's sample" }, data.names[node]);
  return html("button", { class: "link", onclick: () => goTo(node) }, data.names[node]);
}

/** "a, b and 3 more", for the first few of `count`. */
function someOf(ids, names, count) {
  const more = count > ids.length ? ` and ${withCommas(count - ids.length)} more` : "";
  return ids.map((id) => names[id]).join(", ") + more;
}

/** A step is twice the number of its relation, and one more from the target. */
function pathText(source, nodes, steps) {
  const hop = (node, k) => {
    const { name, directed } = run.input.relations[steps[k] >> 1];
    return ` ${steps[k] % 2 ? `← ${name} –` : `– ${name} ${directed ? "→" : "–"}`} ${data.names[node]}`;
  };
  return data.names[source] + nodes.map(hop).join("");
}

function reasons({ neighbourCount, neighbours, attributeCount, attributes, isReply, because, steps }, source) {
  const lines = [
    steps.length > 0 ? `Because ${pathText(source, because, steps)}` : because.length > 0 && `Because of ${someOf(because, data.names, 0)}`,
    isReply && "Would return a link",
    neighbourCount > 0 && `Shared neighbours: ${someOf(neighbours, data.names, neighbourCount)}`,
    attributeCount > 0 && `Shared attributes: ${someOf(attributes, data.attribute_names, attributeCount)}`,
  ].filter(Boolean);
  const nothing = !data.types && (data.attribute_names.length > 0 ? "No shared neighbour or attribute" : "No shared neighbour");
  return html("div", { class: "why soft small" }, lines.length > 0 ? lines.map((line) => html("div", {}, line)) : nothing);
}

function panelList(name, title, measure, rows, shown = rows.length) {
  if (rows.length === 0) return null;
  const list = html("ul", {}, rows.slice(0, shown));
  return html("div", { id: name },
    html("h4", { class: "spread" }, html("span", {}, title), html("span", {}, measure)),
    list,
    showMore(list, rows));
}

const relationRow = (valueText, source) => (relation) => {
  const value = relation.value !== null && valueText(relation.value);
  const name = relation.arrow ? html("span", {}, relation.arrow, nodeName(relation.node)) : nodeName(relation.node);
  return html("li", {}, name, html("span", { class: "number" }, value), reasons(relation, source));
};

function linksTitle({ degree, links }) {
  if (!data.audited) return links.length < degree ? `${links.length} of its links` : "Links";
  return links.length < degree ? `Its ${links.length} least trusted links` : "Links, least trusted first";
}

/** A row of `data.quantities` is the given value or null, then the predicted one and its interval. */
function quantityList([given, value, low, high]) {
  const row = (name, text) => html("li", {}, name, html("span", { class: "number" }, text));
  return panelList("quantity", "Its value", "", [
    given !== null && row("Given", shortNumber(given)),
    row("Predicted", shortNumber(value)),
    row("90% interval", `${shortNumber(low)} to ${shortNumber(high)}`),
  ].filter(Boolean));
}

function nodePanel(node, details) {
  const { degree, labels, guesses, attributeCount, attributes, links, nearest, predicted } = details;
  const none = run.input.split ? "No training label" : "No label given";
  const given = labels.length > 0 ? `Labelled ${someOf(labels, data.label_names, labels.length)}` : none;
  const guessRow = ([label, thousandths]) =>
    html("li", {}, data.label_names[label], html("span", { class: "number" }, chance(thousandths / 1000)));
  const isTarget = run.input.bipartite && data.type_of?.[node] === 1;
  const predictedTitle = run.input.directed ? `Predicted links ${isTarget ? "to" : "from"} it` : "Predicted links";
  const among = data.x.length < data.node_count ? " in the sample" : "";
  return [
    html("div", { class: "spread" },
      html("h3", {}, data.names[node]),
      html("button", { class: "link small", onclick: () => choose(null) }, "Close")),
    idOf(node) !== data.names[node] && html("div", { class: "soft small" }, idOf(node)),
    html("div", {}, counted(degree, "link"), data.label_names.length > 0 && ` · ${given}`),
    attributeCount > 0 && html("div", { class: "soft small" }, `Attributes: ${someOf(attributes, data.attribute_names, attributeCount)}`),
    data.quantities?.[node] && quantityList(data.quantities[node]),
    panelList("guesses", "Predicted labels", "probability", guesses.map(guessRow)),
    panelList("links", linksTitle(details), data.audited && "trust", links.map(relationRow(chance)), LINKS_AT_FIRST),
    panelList("predicted", predictedTitle, "probability", predicted.map(relationRow(chance, node))),
    panelList("nearest", `Nearest nodes${among}`, "cosine", nearest.map(relationRow(decimal))),
  ];
}

function emptyPanel(bestLinked) {
  const row = (node) => html("li", {}, nodeName(node), html("span", { class: "number" }, withCommas(data.details[node][0])));
  return [
    html("h3", {}, "Choose a node"),
    html("p", { class: "soft" },
      "Click one or search for it to see its links (solid lines), its predicted links (dashed) and the reasons. ",
      "Drag to move, and scroll or pinch to zoom. Click a name in the legend to see that group alone."),
    panelList("hubs", "Best-linked nodes", "links", bestLinked.slice(0, 10).map(row)),
  ];
}
