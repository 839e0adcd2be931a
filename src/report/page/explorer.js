// Joins the map, its legend, the search box, the choice of a type and the panel of the chosen node.

const bestLinked = data.x.map((_, node) => node).sort((a, b) => data.details[b][0] - data.details[a][0]);
const map = new NodeMap(byId("map"), bestLinked);

function choose(node) {
  const details = node === null ? null : detailsOf(node);
  const nodesOf = (relations = []) => relations.map((relation) => relation.node);
  Object.assign(map, { chosen: node, linked: nodesOf(details?.links), predicted: nodesOf(details?.predicted) });
  map.redraw();
  setChildren(byId("node"), details ? nodePanel(node, details) : emptyPanel(bestLinked.filter((each) => isOfType(each, map.type)))).scrollTop = 0;
}

/** Chooses a node and brings it into view, with about a hundred others around it. */
function goTo(node) {
  if (!isOfType(node, map.type)) showType(data.type_of[node]);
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
  for (const entry of byId("legend").children) entry.setAttribute("aria-pressed", entry.value === String(group));
}

/** A type has clusters of its own, and shares the other colourings. */
function colourBy(title) {
  const titled = data.colourings.filter((colouring) => colouring.title === title);
  const colouring = titled.find(({ type }) => type === map.type) ?? titled[0];
  map.colouring = colouring;
  const sizes = colouring.groups.map(() => 0);
  colouring.group_of.forEach((group, node) => { sizes[group] += isOfType(node, map.type); });
  const entry = (group, index) =>
    sizes[index] > 0 && html("button", { value: index, onclick: () => showOnly(map.onlyGroup === index ? null : index) },
      markIcon(group.mark), group.name, " ", html("span", { class: "soft" }, `(${withCommas(sizes[index])})`));
  setChildren(byId("legend"), colouring.groups.map(entry));
  showOnly(null);
}

function showType(type) {
  map.type = type;
  byId("type").value = type;
  colourBy(byId("colouring").value);
  showFindings(type);
  choose(null);
}

byId("sample").textContent = data.sample;
setChildren(byId("colouring"), [...new Set(data.colourings.map(({ title }) => title))].map((title) => html("option", {}, title)));
byId("colouring").addEventListener("change", (event) => colourBy(event.target.value));
if (data.types) {
  byId("type-choice").hidden = false;
  setChildren(byId("type"), data.types.map((name, type) => html("option", { value: type }, name)),
    html("option", { value: ALL_TYPES }, "all types"));
  byId("type").addEventListener("change", (event) => showType(Number(event.target.value)));
}
byId("zoom-in").addEventListener("click", () => map.zoomBy(2));
byId("zoom-out").addEventListener("click", () => map.zoomBy(1 / 2));
byId("zoom-reset").addEventListener("click", () => map.show(data.extent / 2, data.extent / 2, 1));
listenToGestures(map, { onHover: showTooltip, onChoose: choose });
listenToSearch(goTo);
showType(data.first_type);
