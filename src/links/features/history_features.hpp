// The named features that the reranker reads. All come from the links alone, so any cut of the
// graph gives them without a new fit.
#pragma once

#include <optional>
#include <string>

#include "links/features/ease.hpp"
#include "links/features/low_rank.hpp"
#include "links/features/walks.hpp"

namespace graphkeel {

/// What a graph must have for a feature to apply. They are bits.
enum Requires : std::uint16_t {
  kAnyGraph = 0,
  kWeights = 1,
  kTimes = 2,
  kOneKind = 4,    // of node
  kDirection = 8,  // between nodes of one kind
  kFewNodes = 16,  // under kLargeGraph
  kExactEase = 32,
  kNoExactEase = 64,
};

struct HistoryFeature {
  std::string name;  ///< model files hold it, so it never changes its meaning
  unsigned needs;    ///< of Requires
  Index offset;      ///< in the floats of a pair's raw values
  bool is_count;     ///< else it has no natural scale
  float prior;       ///< the weight of its logarithm where a fit starts, and on a tiny graph
};

const std::vector<HistoryFeature>& history_feature_table();

/// Its place in the table, or kNone.
Id find_history_feature(std::string_view name);

/// Those that apply to this graph, but for the names in `left_out`.
std::vector<Id> history_features_for(const GraphData& graph,
                                     const std::vector<std::string>& left_out = {});

class HistoryFeatures {
 public:
  /// It computes only what `features` need. `prepared` is empty, or what tensors() gave.
  HistoryFeatures(GraphPtr graph, std::vector<Id> features, const Context& context,
                  const Tensors& prepared = {});

  /// What is most expensive to compute.
  Tensors tensors() const;

  /// An estimate of the peak of making them all.
  static Index bytes(const GraphData& graph);

  const GraphData& graph() const { return *graph_; }
  const LinkHistory& history() const { return history_; }
  const Walks& walks() const { return walks_; }
  const std::optional<Ease>& ease() const { return ease_; }

  /// The pair with its source first. Of an undirected pair, that is the end with fewer links.
  Pair oriented(Pair pair) const;

  /// pairs x features, padded with zeros to whole Lanes. Runs of pairs that share an end are quick.
  Matrix of(std::span<const Pair> pairs, const Context& context) const;

 private:
  void fill(Id anchor, std::span<const Pair> pairs, View rows) const;

  GraphPtr graph_;
  std::vector<Index> offsets_;
  LinkHistory history_;
  Walks walks_;
  std::optional<LowRank> low_rank_;
  std::optional<Ease> ease_;
};

}  // namespace graphkeel
