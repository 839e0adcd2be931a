// Verdicts on the suspect links, and the file that `--reviewed` reads.

const verdicts = new Map(); // from a row of the suspect links to true or false
let verdictsAreSaved = true;

const verdictCount = html("span", { id: "verdict-count", class: "soft small", "aria-live": "polite" });
const saveButton = html("button", { id: "save-verdicts", class: "control", onclick: saveVerdicts }, "Save verdicts");

function showVerdictCount() {
  const wrong = [...verdicts.values()].filter((isTrue) => !isTrue).length;
  verdictCount.textContent = verdicts.size > 0 ? `${counted(verdicts.size, "verdict")}, ${wrong} false` : "No verdicts yet";
  saveButton.disabled = verdicts.size === 0;
}

/** The ids of a row's source, relation (if links have one) and target. */
function linkWords([source, packed, , relation]) {
  return [idOf(source), ...(run.input.relations ? [relation] : []), idOf(relationOf(packed).node)];
}

/** A second press takes a verdict back. T and F judge the row with the focus, and go to the next. */
function verdictButtons(row) {
  const judge = (isTrue) => {
    if (isTrue === null) verdicts.delete(row);
    else verdicts.set(row, isTrue);
    verdictsAreSaved = verdicts.size === 0;
    buttons.forEach((button, place) => button.setAttribute("aria-pressed", isTrue === (place === 0)));
    showVerdictCount();
  };
  const buttons = [true, false].map((isTrue) =>
    html("button", {
      class: `control small ${isTrue}`,
      "aria-pressed": verdicts.get(row) === isTrue,
      onclick: () => judge(verdicts.get(row) === isTrue ? null : isTrue),
    }, capitalised(String(isTrue))));
  const onkeydown = (event) => {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey || !["t", "f", "arrowdown", "arrowup"].includes(key)) return;
    event.preventDefault();
    if (key.length === 1) judge(key === "t");
    const line = event.target.closest("tr");
    if (key !== "arrowup" && !line.nextElementSibling) byId("suspect-links").querySelector("table + button")?.click();
    (key === "arrowup" ? line.previousElementSibling : line.nextElementSibling)?.querySelector(".verdict button").focus();
  };
  return html("div", { class: "verdict", role: "group", "aria-label": linkWords(row).join(" "), onkeydown }, buttons);
}

/** In quotes, and with an apostrophe where a spreadsheet would see a formula. */
const csvCell = (text) => `"${/^[=+\-@\t\r]/.test(text) ? "'" : ""}${text.replaceAll('"', '""')}"`;

function saveVerdicts() {
  const lines = [...verdicts].map(([row, isTrue]) => `${linkWords(row).map(csvCell).join(",")},${isTrue}\n`);
  const header = `\ufeffsource,${run.input.relations ? "relation," : ""}target,verdict\n`;
  const file = new Blob([header, ...lines], { type: "text/csv" });
  html("a", { href: URL.createObjectURL(file), download: "verdicts.csv" }).click();
  verdictsAreSaved = true;
}

function reviewBar() {
  showVerdictCount();
  return html("div", { class: "review" },
    html("div", { class: "toolbar" }, saveButton, verdictCount),
    html("p", { class: "soft small" }, "Then ", html("code", {}, "graphkeel audit DIR --reviewed verdicts.csv"),
      " learns from them. Tab to a button, and T or F judges its link and moves on."));
}

addEventListener("beforeunload", (event) => verdictsAreSaved || event.preventDefault());
