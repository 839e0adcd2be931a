// Joins the map, its legend, the search box and the panel of the chosen node.

const bestLinked = data.x.map((_, node) => node).sort((a, b) => data.details[b][0] - data.details[a][0]);
const map = new NodeMap(byId("map"), bestLinked);

function choose(node) {
  const details = node === null ? null : detailsOf(node);
  const nodesOf = (relations = []) => relations.map((relation) => relation.node);
  Object.assign(map, { chosen: node, linked: nodesOf(details?.links), predicted: nodesOf(details?.predicted) });
  map.redraw();
  setChildren(byId("node"), details ? nodePanel(node, details) : emptyPanel(bestLinked)).scrollTop = 0;
}

/** Chooses a node and brings it into view, with about a hundred others around it. */
function goTo(node) {
  choose(node);
  const zoom = Math.max(map.zoom, Math.sqrt(data.x.length / 100));
  if (zoom > 1) map.show(data.x[node], data.y[node], zoom);
  byId("map-card").scrollIntoView({ block: "nearest" });
}

function showTooltip(node, left, top) {
  const tooltip = byId("tooltip");
  tooltip.hidden = node === null;
  map.canvas.style.cursor = node === null ? "" : "pointer";
  if (node === null) return;
  const group = map.colouring.groups[map.colouring.group_of[node]];
  setChildren(tooltip, html("b", {}, data.names[node]), html("div", {}, markIcon(group.mark), group.name));
  // It opens towards the middle of the map, where there is room.
  const [leftwards, upwards] = [left > map.width / 2, top > map.height / 2];
  tooltip.style.inset = [
    upwards ? "auto" : `${top + 12}px`,
    leftwards ? `${map.width - left + 12}px` : "auto",
    upwards ? `${map.height - top + 12}px` : "auto",
    leftwards ? "auto" : `${left + 12}px`,
  ].join(" ");
}

function showOnly(group) {
  map.onlyGroup = group;
  map.redraw();
  [...byId("legend").children].forEach((entry, index) => entry.setAttribute("aria-pressed", index === group));
}

function colourBy(colouring) {
  map.colouring = colouring;
  const entry = (group, index) =>
    html("button", { onclick: () => showOnly(map.onlyGroup === index ? null : index) },
      markIcon(group.mark), group.name, " ", html("span", { class: "soft" }, `(${withCommas(group.size)})`));
  setChildren(byId("legend"), colouring.groups.map(entry));
  showOnly(null);
}

byId("sample").textContent = data.sample;
setChildren(byId("colouring"), data.colourings.map((colouring) => html("option", {}, colouring.title)));
byId("colouring").addEventListener("change", (event) => colourBy(data.colourings[event.target.selectedIndex]));
byId("zoom-in").addEventListener("click", () => map.zoomBy(2));
byId("zoom-out").addEventListener("click", () => map.zoomBy(1 / 2));
byId("zoom-reset").addEventListener("click", () => map.show(data.extent / 2, data.extent / 2, 1));
listenToGestures(map, { onHover: showTooltip, onChoose: choose });
listenToSearch(goTo);
colourBy(data.colourings[0]);
choose(null);
