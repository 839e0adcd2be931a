#include "report/label_findings.hpp"

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "ingest/graph/outcome_columns.hpp"
#include "labels/label_scores.hpp"
#include "model/answers/label_answers.hpp"

namespace graphkeel {

std::vector<std::pair<std::string, double>> column_importance(const ModelData& model,
                                                              const NodeMap& map,
                                                              ConstView answers) {
  constexpr Index kMaxNodes = 2000;
  constexpr Index kReasons = 200;
  constexpr Index kShown = 12;
  if (answers.cols == 0 || !can_explain_labels(model)) return {};
  const GraphData& graph = *model.graph;
  const Id rare = rare_label(graph.labels);
  Array<Pair> asked;
  Array<Id> answered = all_ids(map.size());
  std::erase_if(answered, [&](Id i) { return std::isnan(answers(i, 0)); });
  for (Index k = 0; k < std::ssize(answered); k += chunk_count(std::ssize(answered), kMaxNodes)) {
    const Id i = answered[k];
    const auto best =
        static_cast<Id>(std::max_element(answers.row(i), answers.row(i + 1)) - answers.row(i));
    asked.push_back({map.nodes[i], graph.has_quantity() ? 0 : (rare != kNone ? rare : best)});
  }
  LabelReasons reasons = label_reasons(model, asked, kReasons);

  // The words of a text, and the values of a category, count for their column.
  Array<Id> column = all_ids(reasons.titles.size());
  for (Id j = 0; j < graph.attributes.count(); ++j)
    column[j] = reasons.titles.add(source_column_of(graph.attributes, j));
  Array<float> totals(reasons.titles.size());
  for (const Ranking& own : reasons.of_answer) {
    for (const auto [reason, credit] : own) totals[column[reason]] += std::abs(credit);
  }
  const double whole = std::accumulate(totals.begin(), totals.end(), 0.0);
  std::vector<std::pair<std::string, double>> shares;
  for (const auto [reason, total] : best_of(totals, kShown)) {
    if (total > whole / 1000) shares.emplace_back(reasons.titles[reason], total / whole);
  }
  return shares;
}

Colouring quantity_colouring(const GraphData& graph, const NodeMap& map, ConstView answers,
                             bool given) {
  constexpr Index kBands = 5;
  const auto value_at = [&](Id i, bool known) {
    return known ? graph.quantity[map.nodes[i]] : answers(i, 0);
  };
  Array<float> either;
  for (Id i = 0; i < map.size(); ++i) either.push_back(value_at(i, graph.has_label(map.nodes[i])));
  Array<float> sorted = either;
  std::erase_if(sorted, [](float value) { return std::isnan(value); });
  if (sorted.empty()) sorted.push_back(0);
  std::sort(sorted.begin(), sorted.end());
  Array<float> starts;
  for (Index band = 0; band < kBands; ++band)
    starts.push_back(sorted[band * std::ssize(sorted) / kBands]);
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  std::vector<std::string> names;
  for (std::size_t band = 0; band < starts.size(); ++band) {
    names.push_back(fmt::format("{:.4g} to {:.4g}", starts[band],
                                band + 1 < starts.size() ? starts[band + 1] : sorted.back()));
  }
  const auto band_of = [&](float value) {
    const auto above = std::upper_bound(starts.begin() + 1, starts.end(), value);
    return std::isnan(value) ? kNone : static_cast<Id>(above - starts.begin() - 1);
  };
  Array<Id> of_either;
  Array<Id> shown;
  for (Id i = 0; i < map.size(); ++i) {
    of_either.push_back(band_of(either[i]));
    shown.push_back(band_of(value_at(i, given)));
  }
  return Palette(names, of_either, map.places_in_square(1))
      .colouring(given ? "value" : "predicted value", shown);
}

}  // namespace graphkeel
