#include "model/forecast_record.hpp"

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "forecast/features/label_rule.hpp"
#include "forecast/fit_forecast.hpp"

namespace graphkeel {
namespace {

using ForecastJson = nlohmann::ordered_json;

std::string json_text(const ForecastJson& value) {
  return value.dump(-1, ' ', false, ForecastJson::error_handler_t::replace);
}

/// JSON writes NaN as null.
double number_in(const ForecastJson& value) { return value.is_null() ? NAN : value.get<double>(); }

std::string figure_of(const ForecastJson& value) {
  const double number = number_in(value);
  if (std::isnan(number)) return "-";
  if (std::abs(number) >= 1000 && std::abs(number) < 1e15) return with_commas(std::llround(number));
  return std::abs(number) < 1 && std::abs(number) >= 0.001 ? fmt::format("{:.3f}", number)
                                                           : fmt::format("{:#.4g}", number);
}

ForecastJson period_json(const Database& database, const BacktestPeriod& period) {
  const bool timed = !database.subject().timeless;
  return {{"first", timed ? database.time_text(period.first) : ""},
          {"last", timed ? database.time_text(period.last) : ""},
          {"cases", period.cases},
          {"true_mean", period.true_mean},
          {"forecast_mean", period.forecast_mean},
          {"scores", period.scores}};
}

std::string labels_sentence(const ForecastJson& forecast) {
  const std::string labels = counted(forecast.at("labels"), "label");
  const std::string first = forecast.at("first");
  const std::string last = forecast.at("last");
  if (first.empty()) return fmt::format("It learned from {}.", labels);
  if (!forecast.contains("cut_offs"))
    return fmt::format("It learned from {}, dated {} to {}.", labels, first, last);
  return fmt::format("It made {} at {}, one every {} from {} to {}.", labels,
                     counted(std::ssize(forecast.at("cut_offs")), "cut-off"),
                     forecast.at("step").get<std::string>(), first, last);
}

}  // namespace

std::string forecast_question(Timelines& timelines) {
  const Database& database = timelines.database();
  const DatedLabels& labels = database.labels();
  const std::string subject = database.role().empty() ? database.subject().noun : database.role();
  if (labels.of_links()) return fmt::format("'{}', for each {}", labels.link_column, subject);
  const std::string horizon = database.span_text(labels.horizon);
  return fmt::format(
      "{}, for each {}{}",
      labels.rule.empty() ? fmt::format("the label that is known {} later", horizon)
                          : fmt::format("'{}' within {}", LabelRule(timelines).title(), horizon),
      subject,
      labels.active > 0 ? " with an event in the last " + database.span_text(labels.active) : "");
}

std::string forecast_json(Timelines& timelines, const Examples& examples,
                          const FittedForecast& fitted) {
  constexpr Index kPeriods = 6;
  const Database& database = timelines.database();
  const Id classes = examples.classes.size();
  const Array<double>& times = examples.questions.times;
  const ForecastJson all = period_json(database, {times.front(), times.back()});
  ForecastJson forecast = {{"question", forecast_question(timelines)},
                           {"horizon", database.labels().horizon},
                           {"classes", examples.classes.text_of(all_ids(classes))},
                           {"labels", examples.size()},
                           {"first", all["first"]},
                           {"last", all["last"]},
                           {"trained", fitted.split.trained},
                           {"features", fitted.head.stack.scaling.width()},
                           {"reads_past_labels", fitted.head.with_labels.has_value()}};
  if (!database.labels().rule.empty()) {
    Array<double> cut_offs = times;
    cut_offs.erase(std::unique(cut_offs.begin(), cut_offs.end()), cut_offs.end());
    double step = INFINITY;
    for (std::size_t k = 0; k < cut_offs.size(); ++k) {
      forecast["cut_offs"].push_back(database.time_text(cut_offs[k]));
      if (k > 0) step = std::min(step, cut_offs[k] - cut_offs[k - 1]);
    }
    forecast["step"] = database.span_text(step);
  }
  const auto metrics = forecast_metrics(fitted.answers[0].answers, fitted.held.labels, classes);
  forecast["metric"] = metrics[0].first;
  for (const auto& [name, value] : metrics) {
    if (name != "coverage")
      forecast["metrics"][name] = value;  // the intervals come from these labels
  }
  for (const NamedAnswers& entrant : fitted.answers) forecast["entrants"].push_back(entrant.name);
  const Array<Index> starts = period_starts(fitted.held.questions.times, kPeriods);
  for (std::size_t k = 1; k < starts.size(); ++k)
    forecast["periods"].push_back(
        period_json(database, score_period(fitted.held, fitted.answers, starts[k - 1], starts[k])));
  forecast["overall"] =
      period_json(database, score_period(fitted.held, fitted.answers, 0, fitted.held.size()));
  forecast["importance"] = ForecastJson::array();
  for (const auto& [name, share] : fitted.importance)
    forecast["importance"].push_back({name.title, std::round(share * 1e4) / 1e4});
  return json_text(forecast);
}

std::string with_forecast(const std::string& record, const std::string& forecast) {
  ForecastJson all = ForecastJson::parse(record);
  const ForecastJson own = all["forecast"] = ForecastJson::parse(forecast);
  const ForecastJson& scores = own["overall"]["scores"];
  ForecastJson& labels = all["validation"]["labels"] = {
      {"metric", own["metric"]}, {"cases", own["overall"]["cases"]}, {"score", scores[0]}};
  for (std::size_t k = 1; k < scores.size(); ++k)
    labels["baselines"][own["entrants"][k].get<std::string>()] = scores[k];
  const std::size_t best =
      (number_in(scores[1]) < number_in(scores[2])) == own["classes"].empty() ? 1 : 2;
  labels["baseline"] = scores[best];
  labels["baseline_name"] = own["entrants"][best];
  return json_text(all);
}

std::string describe_forecast(const std::string& text) {
  const ForecastJson forecast = ForecastJson::parse(text);
  const ForecastJson& overall = forecast.at("overall");
  const std::vector<std::string> classes = forecast.at("classes");
  const bool timed = !overall.at("first").get<std::string>().empty();
  std::vector<std::vector<std::string>> rows = {{"", timed ? "asked" : "", "cases"}};
  if (classes.size() <= 2)
    rows[0].insert(
        rows[0].end(),
        {classes.size() == 2 ? fmt::format("share of '{}'", classes[1]) : "mean", "forecast"});
  for (const ForecastJson& name : forecast.at("entrants")) rows[0].push_back(name);
  const auto add = [&](std::string title, const ForecastJson& period) {
    auto& row = rows.emplace_back(
        std::vector<std::string>{"", std::move(title), with_commas(period.at("cases"))});
    if (classes.size() <= 2)
      row.insert(row.end(),
                 {figure_of(period.at("true_mean")), figure_of(period.at("forecast_mean"))});
    for (const ForecastJson& score : period.at("scores")) row.push_back(figure_of(score));
  };
  for (const ForecastJson& period : forecast.at("periods")) {
    const std::string first = period.at("first");
    const std::string last = period.at("last");
    add(first == last ? first : first + " on", period);
  }
  if (forecast.at("periods").size() > 1) add("all", overall);
  const std::string trained = with_commas(forecast.at("trained"));
  std::string summary =
      fmt::format("The model predicts {}.\n{}\n{}, from a model of the {}:\n{}",
                  forecast.at("question").get<std::string>(), labels_sentence(forecast),
                  fmt::format("The {} on {}",
                              classes.empty() ? "mean error of the median"
                                              : forecast.at("metric").get<std::string>(),
                              timed ? "the latest labels" : "held-back labels"),
                  timed ? trained + " that were known by then" : "other " + trained, aligned(rows));
  if (classes.empty())
    summary += fmt::format("The expected value has R² {:.3f}.\n",
                           number_in(forecast.at("metrics").at("R²")));
  const ForecastJson& scores = overall.at("scores");
  const double sign = classes.empty() ? -1 : 1;
  if (sign * number_in(scores.at(0)) <=
      std::max(sign * number_in(scores.at(1)), sign * number_in(scores.at(2))))
    summary += "The model does no better than a baseline.\n";
  if (forecast.at("reads_past_labels"))
    summary +=
        "Past labels help, as long as they keep arriving. Give the new ones along with today's "
        "tables.\n";
  return summary;
}

}  // namespace graphkeel
