#include "train/validation.hpp"

#include <algorithm>

#include "analysis/metrics.hpp"
#include "nn/target_objective.hpp"

namespace graphkeel {
namespace {

// Of the 90% that an evaluation leaves, 1/18 is the usual 5% of the whole.
constexpr double kReservedShare = 1.0 / 18;
constexpr double kHeldShare = 0.05;
constexpr double kHeldLabelShare = 0.2;
constexpr Index kMinCases = 10;  // fewer would steer training by noise
constexpr Index kMaxCases = 20000;
constexpr Index kMaxLabels = 2000;

Index share_of(Index count, double share, Index most) {
  const Index part = std::min(most, static_cast<Index>(share * static_cast<double>(count)));
  return part < kMinCases ? 0 : part;
}

LabelledPairs enough_or_none(LabelledPairs cases) {
  return std::ssize(cases.negatives) < kMinCases ? LabelledPairs() : std::move(cases);
}

/// A random share, but never the last example of a label.
std::vector<Id> labels_to_hold(const GraphData& graph, Random& random) {
  std::vector<Id> labelled = labelled_nodes(graph.labels);
  const Index wanted = share_of(std::ssize(labelled), kHeldLabelShare, kMaxLabels);
  random.shuffle(labelled);
  std::vector<Index> left(graph.labels.count());
  for (Id label : graph.labels.of_node.columns) ++left[label];
  std::vector<Id> held;
  for (Id node : labelled) {
    const auto labels = graph.labels.of_node.row(node);
    if (std::ssize(held) == wanted) break;
    if (std::ranges::any_of(labels, [&](Id label) { return left[label] == 1; })) continue;
    for (Id label : labels) --left[label];
    held.push_back(node);
  }
  return held;
}

GraphPtr without(const GraphPtr& graph, ValidationSet& held) {
  if (held.empty()) return graph;
  auto rest = std::make_shared<GraphData>(*graph);
  hide_links(*rest, held.link_rows);
  if (!held.attributes.empty()) remove_attribute_cells(*rest, held.attributes.positives);
  held.labels = remove_labels(*rest, held.labels.nodes);
  return rest;
}

}  // namespace

Stages plan_stages(const GraphPtr& graph, const Reserve& reserve, std::uint64_t seed) {
  ValidationSet first;
  ValidationSet last;

  Random for_links(seed, "held-back links");
  const Index links =
      share_of(graph->link_count(), reserve.links ? kReservedShare : kHeldShare, kMaxCases);
  first.links = reserve.given_links;
  if (first.links.empty()) {
    LinkSplit split = split_links(*graph, graph->link_rows(), links, for_links);
    first.links =
        enough_or_none({std::move(split.pairs), draw_non_links(*graph, links, for_links)});
    if (!first.links.empty()) first.link_rows = std::move(split.rows);
  }
  if (reserve.links) last = first;

  Random for_attributes(seed, "held-back attributes");
  first.attributes = enough_or_none(draw_attribute_cases(
      *graph, reserve.attributes ? kReservedShare : kHeldShare, kMaxCases, for_attributes));
  if (reserve.attributes) last.attributes = first.attributes;

  Random for_labels(seed, "held-back labels");
  first.labels.nodes = last.labels.nodes = labelled_nodes(*graph, Split::val);
  if (first.labels.nodes.empty()) first.labels.nodes = labels_to_hold(*graph, for_labels);

  return {{without(graph, first), std::move(first)}, {without(graph, last), std::move(last)}};
}

Stages plan_one_stage(const GraphPtr& graph) {
  Stage only{nullptr, {.labels = {labelled_nodes(*graph, Split::val)}}};
  only.graph = without(graph, only.held);
  return {only, only};
}

double link_auc(const Predictor& predictor, const LabelledPairs& cases, const Context& context) {
  return auc(predictor.link_scores(cases.positives, 1, context),
             predictor.link_scores(cases.negatives, 1, context));
}

double held_label_accuracy(ConstView probabilities, const Stage& stage) {
  const HeldLabels& held = stage.held.labels;
  const TargetObjective& objective = objective_for(stage.graph->labels);
  return objective.default_metric().of(held.truth, objective.answers(probabilities, held.nodes));
}

Scores validation_scores(const Predictor& predictor, const Stage& stage, const Context& context) {
  const ValidationSet& held = stage.held;
  Scores scores;
  if (!held.links.empty()) scores["links"] = link_auc(predictor, held.links, context);
  if (!held.attributes.empty()) {
    scores["attributes"] = auc(predictor.attribute_scores(held.attributes.positives, context),
                               predictor.attribute_scores(held.attributes.negatives, context));
  }
  if (!held.labels.nodes.empty()) {
    scores["labels"] = held_label_accuracy(predictor.label_probabilities(context), stage);
  }
  return scores;
}

}  // namespace graphkeel
