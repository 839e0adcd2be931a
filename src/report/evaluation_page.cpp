#include <nlohmann/json.hpp>

#include "graphkeel/report.hpp"
#include "report/page.hpp"

namespace graphkeel {

std::string report_html(const Evaluation& evaluation) {
  nlohmann::json data = nlohmann::json::parse(evaluation.json());
  data["marks"] = chart_marks();
  return assemble_page("evaluation.html", {"dom.js", "chart.js", "backtest.js", "evaluation.js"},
                       script_json(data));
}

}  // namespace graphkeel
