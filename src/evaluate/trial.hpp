// One split of a graph into what training may see and what judges it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "train/holdback.hpp"

namespace graphkeel {

using Metrics = std::vector<std::pair<std::string, double>>;
using Judge = std::function<Metrics(const Predictor&, const Context&)>;

struct TrialSpec {
  std::uint64_t seed = 0;
  double noise = 0;  // false links added for each true one
  PairDraw noise_kind = PairDraw::uniform;
  double test_share = 0.1;
  double label_share = 0.1;
  std::optional<std::vector<Pair>> test_links;
};

struct Trial {
  GraphPtr training;  // the test data lives in the judges alone
  Reserve reserve;
  bool hold_back = true;
  bool with_baselines = true;
  /// For new nodes: `training` with them added, by their attributes alone.
  GraphPtr grown;
  /// By task. A trial may serve several.
  std::map<std::string, Judge> judges;
  std::string note;
};

/// Each throws InputError when the graph lacks what its task needs.
Trial link_trial(const GraphData& graph, const TrialSpec& spec);  // "links", and with noise "audit"
Trial new_node_trial(const GraphData& graph, const TrialSpec& spec);
Trial attribute_trial(const GraphData& graph, const TrialSpec& spec);
Trial label_trial(const GraphData& graph, const TrialSpec& spec);
Trial cluster_trial(const GraphData& graph, const TrialSpec& spec);

// The same tasks as the papers judge them.
Trial published_link_trial(const GraphData& graph, const TrialSpec& spec);
Trial published_new_node_trial(const GraphData& graph, const TrialSpec& spec);
Trial published_attribute_trial(const GraphData& graph, const TrialSpec& spec);
Trial published_label_trial(const GraphData& graph, const TrialSpec& spec);
Trial published_cluster_trial(const GraphData& graph, const TrialSpec& spec);

void require_labels(const GraphData& graph);
void require_attributes_for_new_nodes(const GraphData& graph);

/// Sets `training`, and `grown` to the nodes of `all` with the links of `training`.
void set_graphs(Trial& trial, GraphData training, GraphData all);

/// Adds the spec's share of false links to `graph`, and returns them in ascending order.
/// None is a link of `truth`, or among `spared`.
std::vector<Pair> add_noise(GraphData& graph, const GraphData& truth, std::vector<Pair> spared,
                            const TrialSpec& spec);

/// Labels are used only where they are the task.
GraphData without_labels(GraphData graph);

Metrics separation(std::span<const float> ones, std::span<const float> zeros);

}  // namespace graphkeel
