// The types and the relations: a diagram, and each relation's score.

/** Sources on the left, targets on the right, a relation a row. */
function typeDiagram({ node_types: types, relations }) {
  const [MOST, ROW, BOX, WIDTH, LABEL] = [20, 34, 170, 860, 250];
  const shown = [...relations].sort((a, b) => b.links - a.links).slice(0, MOST)
    .sort((a, b) => a.source.localeCompare(b.source) || a.target.localeCompare(b.target));
  const height = ROW * shown.length + 8;
  const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
  const rowOf = (relation) => 4 + ROW * (shown.indexOf(relation) + 0.5);
  const column = (end) => [...new Set(shown.map((relation) => relation[end]))];
  const placeOf = (end, name) => (height * (column(end).indexOf(name) + 0.5)) / column(end).length;
  const box = (end, left) => (name) =>
    svg("g", { class: "type" },
      svg("title", {}, name),
      svg("rect", { x: left, y: placeOf(end, name) - 13, width: BOX, height: 26, rx: 6 }),
      svg("text", { x: left + BOX / 2, y: placeOf(end, name) + 4 },
        `${clipped(name, 14)} (${withCommas(types.find((type) => type.name === name).nodes)})`));
  const arrow = (relation) => {
    const [from, row, to] = [placeOf("source", relation.source), rowOf(relation), placeOf("target", relation.target)];
    const [start, left, right, end] = [BOX + 1, (WIDTH - LABEL) / 2, (WIDTH + LABEL) / 2, WIDTH - BOX - 1];
    const bend = (x0, y0, x1, y1) => `C${(x0 + x1) / 2},${y0} ${(x0 + x1) / 2},${y1} ${x1},${y1}`;
    const head = relation.directed ? "m-7,-4 l7,4 l-7,4" : "";
    return svg("g", { class: "relation" },
      svg("title", {}, relation.name),
      svg("path", { d: `M${start},${from} ${bend(start, from, left, row)} H${right} ${bend(right, row, end, to)} ${head}` }),
      svg("text", { x: WIDTH / 2, y: row - 5 }, `${clipped(relation.name, 26)}: ${withCommas(relation.links)}`));
  };
  return [
    svg("svg", { class: "diagram", viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": "The types of nodes and links" },
      shown.map(arrow), column("source").map(box("source", 1)), column("target").map(box("target", WIDTH - BOX - 1))),
    relations.length > MOST && html("p", { class: "soft small" }, `And ${counted(relations.length - MOST, "smaller relation")}.`),
  ];
}

if (run.input.relations) {
  byId("type-section").hidden = false;
  setChildren(byId("types"), typeDiagram(run.input));
}

const relationScores = run.validation.typed_links?.relations;
if (relationScores) {
  const column = (title, key, text) => ({ title, numeric: true, cell: (row) => text(row[key]) });
  byId("relation-section").hidden = false;
  setChildren(byId("relation-scores"), table([
    { title: "Relation", cell: (row) => row.name },
    column("Link ends", "cases", withCommas),
    column("The model", "score", decimal),
    column("Untrained: popularity", "baseline", decimal),
  ], relationScores, 12));
}
