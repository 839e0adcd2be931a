#include "report/forecast_page.hpp"

#include <nlohmann/json.hpp>

#include "model/model_data.hpp"
#include "model/run_record.hpp"
#include "report/page.hpp"

namespace graphkeel {

nlohmann::json forecast_data(const Model& model) {
  constexpr Index kListed = 25;
  const ModelData& fitted = *ModelAccess::data(model);
  nlohmann::json data = nlohmann::json::parse(fitted.record).at("forecast");
  const std::vector<std::string> classes = data.at("classes");
  if (classes.size() > 2) return data;
  LabelQuery query{.top = kListed, .explain = true};
  if (!classes.empty()) query.label = classes[1];
  const Table answers = model.with_threads(fitted.context.threads()).predict_labels(query);
  for (const Column& column : answers.columns) {
    const auto* texts = std::get_if<std::vector<std::string>>(&column.values);
    data["answers"].push_back(
        {{"name", column.name},
         {"cells", texts != nullptr ? nlohmann::json(*texts)
                                    : nlohmann::json(answers.numbers(column.name))}});
  }
  return data;
}

std::string forecast_page(const Model& model) {
  const ModelData& fitted = *ModelAccess::data(model);
  const nlohmann::json data = {{"forecast", forecast_data(model)},
                               {"marks", chart_marks()},
                               {"summary", nlohmann::json::parse(fitted.record).at("summary")},
                               {"command", fit_command(fitted)}};
  return assemble_page("forecast.html", {"dom.js", "chart.js", "backtest.js", "forecast.js"},
                       script_json(data));
}

}  // namespace graphkeel
