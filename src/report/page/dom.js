// Elements are built here and never from markup, so that a user's text stays text.

const data = JSON.parse(document.getElementById("data").textContent);

const byId = (id) => document.getElementById(id);

/** Sets attributes and `on...` listeners, and appends the children that are not false or null. */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  return setChildren(element, children);
}

function setChildren(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

const html = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const withCommas = (count) => count.toLocaleString("en-US");
const counted = (count, noun) => `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
const decimal = (value) => (value === null ? "–" : value.toFixed(3));
/** A chance is never quite 0 or 1. */
const chance = (value) => (value < 0.0005 ? "<0.001" : value >= 0.9995 ? ">0.999" : decimal(value));
const shortNumber = (value) =>
  value.toLocaleString("en-US", { maximumSignificantDigits: 4, notation: Math.abs(value) >= 1e4 ? "compact" : "standard" });
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** The items by key, in the order of first appearance. */
function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

/** A mark is a colour and an SVG path of about unit radius. */
const markIcon = (mark) =>
  svg("svg", { class: "mark", viewBox: "-1.4 -1.4 2.8 2.8", "aria-hidden": true },
    svg("path", { d: mark.shape, fill: mark.colour }));

/** A named bar; `length` is from 0 to 1. */
const barRow = (name, text, length, style = "") =>
  html("div", { class: `bar-row ${style}` },
    html("span", {}, name),
    html("b", { class: "number" }, text),
    html("div", { class: "bar" }, html("div", { style: `width: ${100 * Math.max(length, 0)}%` })));

/** A button that fills `parent` with all of `children`, unless it has them already. */
function showMore(parent, children) {
  const hidden = children.length - parent.children.length;
  const showAll = (event) => {
    setChildren(parent, children);
    event.target.remove();
  };
  return hidden > 0 && html("button", { class: "link small", onclick: showAll }, `Show ${hidden} more`);
}

/** A column is {title, cell(row), numeric}. Rows past `shown` appear on request. */
function table(columns, rows, shown = rows.length) {
  const style = (column) => (column.numeric ? { class: "number" } : {});
  const lines = rows.map((row) =>
    html("tr", {}, columns.map((column) => html("td", style(column), column.cell(row)))));
  const body = html("tbody", {}, lines.slice(0, shown));
  const titles = columns.map((column) => html("th", style(column), column.title));
  return [html("table", {}, html("thead", {}, html("tr", {}, titles)), body), showMore(body, lines)];
}
