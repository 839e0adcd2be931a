// Answers about labels and quantities.
#include "model/answers/label_answers.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "learn/nn/target_objective.hpp"
#include "model/added_nodes.hpp"
#include "model/answers/answer_cache.hpp"
#include "model/answers/answers.hpp"
#include "model/answers/forecast_answers.hpp"
#include "model/answers/ranking.hpp"
#include "model/label_fitting.hpp"

namespace graphkeel {
namespace {

Matrix without_nan(Matrix answers) {
  const ConstView all = answers;
  if (std::any_of(all.data, all.data + all.size(), [](float value) { return std::isnan(value); }))
    fail("The model gives label probabilities that are not numbers. Fit it again.");
  return answers;
}

/// An attribute as this node has it.
std::string attribute_words(const Attributes& attributes, Id node, Id attribute) {
  const std::string_view name = attributes.names[attribute];
  const std::optional<float> value = attributes.value_of({node, attribute});
  if (!value) return fmt::format("no {}", name);
  if (*value == 1 && !attributes.is_numeric(attribute)) return std::string(name);
  return fmt::format("{}={}", name, *value);
}

/// `predicted` has a row for every node.
void add_explanations(AnswerTable& table, const ModelData& model, ConstView predicted,
                      std::span<const Pair> answers) {
  constexpr Index kReasons = 4;
  constexpr Index kNeighbours = 3;
  constexpr float kFaint = 0.1F;  // of the strongest reason
  const GraphView& graph = *model.graph;
  const LabelReasons reasons = label_reasons(model, answers, kReasons);
  const auto witnesses = telling_neighbours(graph, predicted, answers, kNeighbours, model.context);
  std::vector<std::string> columns;
  std::vector<std::string> neighbours;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    std::vector<std::string> parts;
    for (const auto [reason, credit] : reasons.of_answer[i]) {
      if (std::abs(credit) < kFaint * std::abs(reasons.of_answer[i][0].score)) break;
      parts.push_back(fmt::format("{} ({})",
                                  reason < graph.attributes.count()
                                      ? attribute_words(graph.attributes, answers[i].first, reason)
                                      : std::string(reasons.titles[reason]),
                                  credit > 0 ? '+' : '-'));
    }
    columns.push_back(join(parts, "; "));
    parts.clear();
    for (const auto [other, label] : witnesses[i]) {
      const bool known = graph.has_label(other);
      const std::string says = !graph.has_quantity() ? std::string(graph.labels.names[label])
                               : known               ? fmt::format("{}", graph.quantity[other])
                                                     : fmt::format("{:.3g}", predicted(other, 0));
      parts.push_back(
          fmt::format("{} ({}{})", graph.title(other), known ? "" : "predicted ", says));
    }
    neighbours.push_back(join(parts, "; "));
  }
  table.columns.push_back({"columns", std::move(columns)});
  table.columns.push_back({"neighbours", std::move(neighbours)});
}

const Matrix& kept_answers(const ModelData& model) {
  return model.cache->labels.get(
      [&] { return label_answers(model, all_ids(model.graph->size())); });
}

const Array<bool>& types_with_labels(const ModelData& model) {
  return model.cache->labelled_types.get([&] { return labelled_types(*model.graph); });
}

void check_label_query(const ModelData& model, const LabelQuery& query) {
  if (query.top < 0) fail<UsageError>("--top must be at least 1.");
  if (query.at)
    fail<UsageError>(
        "This model fills in today's labels, so it takes no --at. To forecast, fit with "
        "--horizon.");
  if (query.pairs) fail<UsageError>("--pairs needs a model that was fitted with --link-label.");
  if (model.graph->has_quantity() && (query.label || query.top > 0))
    fail<UsageError>("This model predicts a number, so it takes neither --label nor --top.");
  if (query.explain && model.graph->labels.count() > 0 && !can_explain_labels(model))
    fail<UsageError>("{} cannot explain its labels. Fit with --method keel.", model.method);
}

}  // namespace

void require_labels(const ModelData& model) {
  if (model.graph->labels.count() == 0)
    fail("The model was fitted without labels. Fit it with --labels.");
}

Matrix label_answers(const ModelData& model, std::span<const Id> nodes) {
  if (!model.graph->has_quantity()) require_labels(model);
  return without_nan(
      model.labels ? model.labels->answers(*model.graph, *model.predictor, nodes, model.context)
                   : gather_rows(model.predictor->label_probabilities(model.context), nodes));
}

void prepare_labels(const ModelData& model) {
  kept_answers(model);
  types_with_labels(model);
}

bool can_explain_labels(const ModelData& model) {
  return (model.labels && model.labels->features) || model.predictor->explains_labels();
}

LabelReasons label_reasons(const ModelData& model, std::span<const Pair> answers, Index count) {
  return {*model.graph, *model.predictor, model.labels.get(), answers, count, model.context};
}

AnswerTable answer_labels(const ModelPtr& asked, const LabelQuery& query) {
  require_job(*asked, Job::labels);
  if (asked->forecast) return forecast_answers(*asked, query);
  ModelData model = with_grown_graph(*asked);
  check_label_query(model, query);
  const Array<bool> has_labels = types_with_labels(model);
  const bool names_nodes = query.node || query.nodes;
  Array<Id> rows;
  if (names_nodes) {
    const auto type = static_cast<Id>(std::ranges::find(has_labels, true) - has_labels.begin());
    UnknownIds unknown;
    rows = named_nodes(query.node, query.nodes, *model.graph,
                       type < std::ssize(has_labels) ? type : kNone, query.unknown, unknown);
    if (unknown.names.size() > 0) model = with_grown_graph(with_unknown(asked, unknown));
    for (const Id node : rows) {
      if (!has_labels[model.graph->type_of(node)])
        fail("'{}' is of a type that has no labels.", model.graph->nodes[node]);
    }
  }
  const GraphData& graph = *model.graph;
  const Id wanted = query.label && graph.labels.count() > 0
                        ? graph.labels.names.require(*query.label, "label")
                        : kNone;
  if (query.label) asked->part.require_whole();
  const Id first_asked = model.has_new_events || names_nodes ? 0 : model.first_asked;
  const Id first = query.explain ? 0 : first_asked;  // the node of row 0
  const Matrix own = names_nodes ? Matrix() : label_answers(model, all_ids(graph.size(), first));
  const Matrix& predicted = names_nodes ? kept_answers(model) : own;
  if (!names_nodes) rows = all_ids(predicted.rows(), first_asked - first);
  std::erase_if(rows, [&](Id row) {
    return !has_labels[graph.type_of(first + row)] || !asked->part.has(first + row);
  });
  if (wanted != kNone && !query.include_known && !names_nodes) {
    const Array<bool> known = known_labels(model);
    std::erase_if(rows, [&](Id row) { return known[first + row]; });
    if (rows.empty())
      model.context.note("Every node has a label already. --include-known lists those too.");
  }

  Array<ScoredPair> answers;
  if (wanted != kNone || graph.has_quantity()) {
    const Id column = std::max(wanted, 0);
    for (Id row : rows) answers.push_back({{first + row, column}, predicted(row, column)});
    if (wanted != kNone) std::ranges::stable_sort(answers, std::greater(), &ScoredPair::score);
    if (query.top > 0) answers.resize(std::min(std::ssize(answers), query.top));
  } else {
    const Csr chosen = objective_for(graph.labels).answers(predicted, rows);
    for (Index i = 0; i < std::ssize(rows); ++i) {
      const std::span row(predicted.row(rows[i]), predicted.cols());
      for (const Scored& label : best_of(row, query.top > 0 ? query.top : chosen.count(i)))
        answers.push_back({{first + rows[i], label.id}, label.score});
    }
  }
  AnswerTable table{{id_column("node", graph.nodes, answers, &Pair::first)}};
  if (graph.has_quantity()) {
    for (const auto& [column, name] : {std::pair(0, "value"), {1, "low"}, {2, "high"}}) {
      for (ScoredPair& answer : answers)
        answer.score = predicted(answer.pair.first - first, column);
      table.columns.push_back(score_column(name, answers));
    }
  } else {
    table.columns.push_back(id_column("label", graph.labels.names, answers, &Pair::second));
    table.columns.push_back(score_column("probability", answers));
  }
  if (query.explain) add_explanations(table, model, predicted, pairs_of(answers));
  return table;
}

}  // namespace graphkeel
