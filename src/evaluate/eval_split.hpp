// One split of a graph into what training may see and what judges it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ingest/graph/read_query.hpp"
#include "ingest/graph/typed_rows.hpp"
#include "learn/training/predictor.hpp"
#include "learn/training/validation.hpp"
#include "links/relations/triple_predictor.hpp"

namespace graphkeel {

using Metrics = std::vector<std::pair<std::string, double>>;
using MetricFn = std::function<Metrics(const Predictor&, const Context&)>;
using LinkMetricFn = std::function<Metrics(const LinkPredictor&, const Context&)>;

/// Before a relation's name, the task that holds its own scores.
constexpr const char* kRelationTask = "links: ";

struct SplitSpec {
  std::uint64_t seed = 0;
  double noise = 0;  // false links added for each true one
  PairDraw noise_kind = PairDraw::uniform;
  double test_share = 0.1;
  double label_share = 0.1;
  bool include_known = false;  // events that repeat a link are tested too
  std::optional<TestLinks> test_links;
  std::optional<TestTriples> test_triples;  // in their place, with several relations
  Array<Triple> untested = {};  // true links that the graph lacks, and that are no events
};

struct EvalSplit {
  GraphPtr training;  // the test data is masked or removed
  Reserve reserve;
  bool hold_back = true;
  bool with_baselines = true;
  /// For new nodes: `training` with them added, by their attributes alone.
  GraphPtr grown;
  /// By task. A split may serve several.
  std::map<std::string, MetricFn> metrics;
  /// In place of that, for the tasks that read only the scores of links.
  std::map<std::string, LinkMetricFn> link_metrics;
  /// For "labels", in place of that: it scores label_answers() of `tested`, by a model that has the
  /// labels of `seen`.
  std::function<Metrics(const Labels& seen, ConstView answers)> label_metrics;
  Array<Id> tested;
  /// For "links" with several relations, in place of that: by task, overall and for each relation.
  std::function<std::map<std::string, Metrics>(const TriplePredictor&, const Context&)>
      triple_metrics;
  std::string note;
};

/// Each throws InputError when the graph lacks what its task needs.
EvalSplit link_split(const GraphData& graph,
                     const SplitSpec& spec);  // "links", and with noise "audit"
EvalSplit triple_split(const GraphData& graph, const SplitSpec& spec);  // likewise
EvalSplit new_node_split(const GraphData& graph, const SplitSpec& spec);
EvalSplit attribute_split(const GraphData& given, const SplitSpec& spec);
EvalSplit label_split(const GraphData& graph, const SplitSpec& spec);
EvalSplit cluster_split(const GraphData& graph, const SplitSpec& spec);

// The same tasks as the papers judge them.
EvalSplit published_link_split(const GraphData& graph, const SplitSpec& spec);
EvalSplit published_new_node_split(const GraphData& graph, const SplitSpec& spec);
EvalSplit published_attribute_split(const GraphData& graph, const SplitSpec& spec);
EvalSplit published_label_split(const GraphData& graph, const SplitSpec& spec);
EvalSplit published_cluster_split(const GraphData& graph, const SplitSpec& spec);

/// The events that training may not see if the test has these links, with these times. The future
/// starts with the first of those; a test without times follows all events.
Array<Id> events_from_test_on(const GraphData& graph, std::span<const Pair> pairs,
                              std::span<const double> times);

void require_labels(const GraphData& graph);
void require_attributes_for_new_nodes(const GraphData& graph);

/// Sets `training`, and `grown` to the nodes of `all` with the links of `training`.
void set_graphs(EvalSplit& split, GraphData training, GraphData all);

/// Adds the spec's share of false links to `graph`, and returns them, ascending by pair.
/// None is a link of `truth`, or among `spared`.
Array<Pair> add_noise(GraphData& graph, const GraphData& truth, Array<Pair> spared,
                      const SplitSpec& spec);

Metrics separation(std::span<const float> positives, std::span<const float> negatives);

}  // namespace graphkeel
