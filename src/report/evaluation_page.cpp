#include <nlohmann/json.hpp>

#include "graphkeel/report.hpp"
#include "report/page.hpp"

namespace graphkeel {

std::string report_html(const Evaluation& evaluation) {
  nlohmann::json scores = nlohmann::json::array();
  for (const Score& score : evaluation.scores) {
    scores.push_back({{"task", score.task},
                      {"method", score.method},
                      {"metric", score.metric},
                      {"baseline", score.baseline},
                      {"noise", score.noise},
                      {"dim", score.dim},
                      {"mean", score.mean},
                      {"standard_error", score.standard_error},
                      {"seeds", score.runs.size()}});
  }
  const nlohmann::json data = {
      {"scores", scores}, {"notes", evaluation.notes}, {"marks", chart_marks()}};
  return assemble_page("evaluation.html", {"dom.js", "chart.js", "evaluation.js"},
                       script_json(data));
}

}  // namespace graphkeel
