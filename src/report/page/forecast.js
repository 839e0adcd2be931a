// The sections about a forecast, which go before any others of the page.

function forecastVerdict({ question, metric, overall, entrants, trained }) {
  const [own, ...others] = overall.scores;
  const sign = isError(metric) ? -1 : 1;
  const rivals = entrants.slice(1).filter((_, k) => sign * others[k] >= sign * own);
  const held = overall.first ? "the latest" : "held-back";
  return [
    html("p", {}, `The model predicts ${question}. A fit on ${counted(trained, "label")} has the `,
      `${isError(metric) ? "median's " : ""}${metric} ${scoreText(metric, own)} on ${held} labels, which it had not seen.`),
    own !== null && rivals.length > 0 && html("p", { class: "warning" }, `That is no better than ${rivals.join(", or ")}.`),
  ];
}

function forecastBacktest({ metric, entrants, periods, overall, classes }) {
  const named = (period) => ({ ...period, name: period.first || "held back" });
  const mean = (title, key) => ({ title, numeric: true, cell: (period) => shortNumber(period[key]) });
  const means = [mean(classes.length ? `Share of ${classes[1]}` : "Mean", "true_mean"), mean("Forecast", "forecast_mean")];
  const columns = [
    { title: "Cases", numeric: true, cell: (period) => withCommas(period.cases) },
    ...(classes.length > 2 ? [] : means),
  ];
  return backtestCards(metric, entrants, periods.map(named), columns, periods.length > 1 ? [{ ...overall, name: "all" }] : []);
}

function forecastAnswers(answers) {
  const shown = (name, cell) =>
    name === "columns" ? cell.split("; ").map((reason) => html("div", { class: "small" }, reason))
      : name === "probability" ? chance(cell)
      : name === "time" || typeof cell === "string" ? String(cell) : shortNumber(cell);
  const columns = answers.map(({ name, cells }) => ({
    title: name === "columns" ? "Why" : capitalised(name),
    numeric: typeof cells[0] === "number",
    cell: (row) => shown(name, cells[row]),
  }));
  return html("div", { class: "card scrolls" }, table(columns, answers[0].cells.map((_, row) => row), 10));
}

if (data.forecast) {
  const { importance, answers } = data.forecast;
  const section = (id, title, ...children) => html("section", { id }, html("h2", {}, title), children);
  const sections = [
    section("backtest", "Does the forecast work?", forecastVerdict(data.forecast), forecastBacktest(data.forecast)),
    importance.length > 0 && section("drivers", "What moves its answers?",
      html("div", { class: "card" },
        importance.map(([title, share]) => barRow(capitalised(title), `${Math.round(100 * share)}%`, share / importance[0][1])))),
    answers?.[0].cells.length > 0 && section("answers", "Which answers are highest?", forecastAnswers(answers)),
  ];
  document.querySelector("main").prepend(...sections.filter(Boolean));
}
if (data.command) {
  byId("summary").textContent = `It read ${data.summary}`;
  byId("command").textContent = data.command;
}
