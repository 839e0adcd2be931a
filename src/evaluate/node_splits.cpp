// The tasks that are judged on nodes: their attributes, labels and clusters.
#include <algorithm>
#include <limits>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "evaluate/eval_split.hpp"
#include "graph/attribute_coding.hpp"
#include "labels/label_scores.hpp"
#include "learn/nn/target_objective.hpp"
#include "learn/search/k_means.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {
namespace {

GraphPtr with_noise(GraphData training, const GraphData& truth, const SplitSpec& spec) {
  add_noise(training, truth, {}, spec);
  return view_of(std::move(training));
}

struct HiddenNumbers {
  Array<Pair> cells;
  Array<float> values;
};

HiddenNumbers draw_numbers(const Attributes& attributes, double share, Random& random) {
  const Array<Pair> cells = attributes.values->cells();
  HiddenNumbers hidden;
  for (std::size_t at = 0; at < cells.size(); ++at) {
    if (!attributes.is_numeric(cells[at].second) || random.uniform() >= share) continue;
    hidden.cells.push_back(cells[at]);
    hidden.values.push_back(attributes.values->values[at]);
  }
  return hidden;
}

/// The share of the variance that is explained, with every column in standard units.
double explained_variance(const HiddenNumbers& hidden, std::span<const float> predicted,
                          const AttributeCoding& coding) {
  double missed = 0;
  double total = 0;
  for (std::size_t c = 0; c < hidden.cells.size(); ++c) {
    const double truth = coding.standardised(hidden.cells[c].second, hidden.values[c]);
    const double error = coding.standardised(hidden.cells[c].second, predicted[c]) - truth;
    missed += error * error;
    total += truth * truth;
  }
  return total > 0 ? 1 - missed / total : 0;
}

Array<SplitPart> random_split(const GraphData& graph, const SplitSpec& spec) {
  Random random(spec.seed, "label split");
  Array<Id> nodes = labelled_nodes(graph);
  random.shuffle(nodes);
  const double validation_share = std::min(0.1, (1 - spec.label_share) / 3);
  Array<SplitPart> split(graph.size(), SplitPart::none);
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    const double position = static_cast<double>(k + 1) / static_cast<double>(nodes.size());
    const bool trained = k == 0 || position <= spec.label_share;
    split[nodes[k]] = trained ? SplitPart::train
                              : (position <= spec.label_share + validation_share ? SplitPart::val
                                                                                 : SplitPart::test);
  }
  return split;
}

/// `truth` and `rare` number the labels as `names` does. Training numbers only those that it saw.
Metrics class_metrics(const Csr& truth, const Names& names, Id rare, const Labels& seen,
                      ConstView answers) {
  Csr guess = objective_for(seen).answers(answers, all_ids(answers.rows));
  for (Id& label : guess.columns) label = names.find(seen.names[label]);
  Metrics metrics = {{"accuracy", label_accuracy(truth, guess)},
                     {"macro-f1", macro_f1(truth, guess)}};
  if (rare == kNone) return metrics;
  Array<float> chances(answers.rows);
  const Id column = seen.names.find(names[rare]);
  for (Index i = 0; i < answers.rows && column != kNone; ++i) chances[i] = answers(i, column);
  const RankedLabel ranked(truth, rare, chances);
  if (!ranked.can_be_scored()) return metrics;
  const auto [area, average, top] = ranked.scores();
  metrics.insert(metrics.end(), {{"auc", area}, {"ap", average}, {"precision@top", top}});
  return metrics;
}

}  // namespace

EvalSplit attribute_split(const GraphData& given, const SplitSpec& spec) {
  GraphData graph = given;
  graph.attributes = given.attributes.flattened();  // so that single numbers can be hidden
  if (graph.attributes.count() == 0)
    fail("This task is judged on attributes, so it needs --attributes.");
  Random random(spec.seed, "test attributes");
  const Array<Pair> flags = flag_cells(graph.attributes);
  const auto count = static_cast<Index>(spec.test_share * static_cast<double>(flags.size()));
  const LabelledPairs test = draw_attribute_cases(graph.attributes, flags, count, 1, random);
  const HiddenNumbers numbers = draw_numbers(graph.attributes, spec.test_share, random);
  if (test.empty() && numbers.cells.empty())
    fail("The graph has too few attribute entries to test on.");
  GraphData training = without_labels(graph);
  remove_attribute_cells(training, test.positives);
  remove_attribute_cells(training, numbers.cells);

  EvalSplit split{.training = with_noise(std::move(training), graph, spec),
                  .reserve = {.attributes = true}};
  split.note = fmt::format(
      "{} are tested: flags against empty cells of the same node, numbers by the variance "
      "explained.",
      counted(std::ssize(test.positives) + std::ssize(numbers.cells), "hidden value"));
  split.metrics["attributes"] = [=, coding = AttributeCoding(graph.attributes)](
                                    const Predictor& predictor, const Context& context) {
    Metrics metrics;
    if (!test.empty())
      metrics = separation(predictor.attribute_scores(test.positives, context),
                           predictor.attribute_scores(test.negatives, context));
    if (!numbers.cells.empty())
      metrics.emplace_back(
          "r2",
          explained_variance(numbers, predictor.attribute_scores(numbers.cells, context), coding));
    return metrics;
  };
  return split;
}

EvalSplit label_split(const GraphData& graph, const SplitSpec& spec) {
  if (!graph.has_quantity()) require_labels(graph);
  GraphData training = graph;
  if (training.split.empty()) training.split = random_split(graph, spec);
  const Array<Id> nodes = labelled_nodes(training, SplitPart::test);
  const Index trained = std::ssize(labelled_nodes(training, SplitPart::train));
  if (nodes.empty() || trained == 0)
    fail("This task needs labelled nodes in both train and test, and there are {} and {}.", trained,
         nodes.size());
  EvalSplit split;
  split.note = fmt::format("{} are trained on, {} only validate, and {} are tested.",
                           counted(trained, "label"),
                           with_commas(std::ssize(labelled_nodes(training, SplitPart::val))),
                           with_commas(std::ssize(nodes)));
  remove_test_labels(training);
  split.training = with_noise(std::move(training), graph, spec);
  split.tested = nodes;
  if (graph.has_quantity()) {
    split.label_metrics = [truth = picked(graph.quantity, nodes)](const Labels&,
                                                                  ConstView answers) {
      const QuantityScores scores(truth, answers);
      Metrics metrics = {{"r2", scores.r2}, {"mae", scores.mean_error}};
      if (answers.cols > 1) metrics.emplace_back("coverage", scores.coverage);
      return metrics;
    };
    return split;
  }
  const Csr truth = graph.labels.of_node.rows_at(nodes);
  const Id rare = rare_label(graph.labels);
  if (rare != kNone) {
    split.note += fmt::format(
        " auc, ap and precision@top rank them by the label '{}'; the top has as many nodes as "
        "have it, up to {}.",
        graph.labels.names[rare], RankedLabel::kMaxTop);
  }
  split.label_metrics = [truth, rare, names = graph.labels.names](const Labels& seen,
                                                                  ConstView answers) {
    return class_metrics(truth, names, rare, seen, answers);
  };
  return split;
}

EvalSplit cluster_split(const GraphData& graph, const SplitSpec& spec) {
  require_labels(graph);
  Array<Id> nodes = labelled_nodes(graph.labels);
  std::erase_if(nodes, [&](Id node) { return graph.labels.of_node.count(node) > 1; });
  if (nodes.empty()) fail("This task needs nodes that have exactly one label.");
  const Array<Id> truth = graph.labels.of_node.rows_at(nodes).columns;
  const Index clusters = std::min(graph.labels.count(), graph.size());

  EvalSplit split{.training = with_noise(without_labels(graph), graph, spec)};
  split.note =
      fmt::format("k-means with k = {} is compared with labels that training never saw.", clusters);
  split.metrics["clusters"] = [=, seed = spec.seed](const Predictor& predictor,
                                                    const Context& context) {
    const Array<Id> all = k_means(predictor.embeddings(), clusters, seed, context);
    Array<Id> found;
    for (Id node : nodes) found.push_back(all[node]);
    return Metrics{{"ari", adjusted_rand_index(truth, found)},
                   {"nmi", normalised_mutual_information(truth, found)}};
  };
  return split;
}

}  // namespace graphkeel
