// The search box. It looks through the nodes on the map.

const MOST_MATCHES = 8;

/** Exact names and ids come first, then whole first words, then prefixes, then any part. */
function matchingNodes(typed, lowerNames) {
  const wanted = typed.trim().toLowerCase();
  const ranks = [[], [], [], [], []];
  lowerNames.forEach((name, node) => {
    const at = name.indexOf(wanted);
    if (data.names[node] === typed || idOf(node) === typed.trim()) ranks[0].push(node);
    else if (at < 0) data.ids?.[node].toLowerCase().includes(wanted) && ranks[4].push(node);
    else if (name === wanted) ranks[1].push(node);
    else if (at > 0) ranks[4].push(node);
    else ranks[/[\p{L}\p{N}_-]/u.test(name[wanted.length]) ? 3 : 2].push(node);
  });
  return ranks.flat().slice(0, MOST_MATCHES);
}

function listenToSearch(onChoose) {
  const [input, list] = [byId("search"), byId("matches")];
  const lowerNames = data.names.slice(0, data.x.length).map((name) => name.toLowerCase());
  const nothing = data.x.length < data.node_count ? "No node in the sample matches." : "No node matches.";
  let matches = [];
  let active = 0;

  function setOpen(open) {
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
  }
  function pick(node) {
    input.value = data.names[node];
    setOpen(false);
    onChoose(node);
  }
  function showMatches() {
    const option = (node, i) =>
      html("li", { id: `match-${i}`, role: "option", "aria-selected": i === active, onclick: () => pick(node) },
        data.names[node]);
    setChildren(list, matches.length > 0 ? matches.map(option) : html("li", { class: "soft" }, nothing));
    input.setAttribute("aria-activedescendant", `match-${active}`);
    setOpen(input.value.trim() !== "");
  }

  input.addEventListener("input", () => {
    [matches, active] = [matchingNodes(input.value, lowerNames), 0];
    showMatches();
  });
  input.addEventListener("keydown", (event) => {
    if (list.hidden || matches.length === 0) return;
    if (event.key === "Enter") pick(matches[active]);
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    active = (active + step) % matches.length;
    showMatches();
  });
  input.addEventListener("blur", () => setOpen(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus, so the click lands
}
