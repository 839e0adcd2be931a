// What the links say about each pair and each node: how many, how heavy and how recent.
#pragma once

#include <functional>
#include <vector>

#include "core/context.hpp"
#include "graph/graph_view.hpp"

namespace graphkeel {

/// The rows from one node to another, or all those into or out of a node. Time is counted in
/// events: an event's age is the share of all events that came after it.
struct Tally {
  float links = 0;   ///< distinct ones
  float weight = 0;  ///< the positive weights, over the median
  float high = 0;    ///< rows above the median weight
  float low = 0;     ///< rows below 85% of the weights
  float recent = 0;  ///< links, each counting its events' mean decay at a half-life of 1/16
  float events = 0;
  float events_4 = 0;  ///< decayed at a half-life of 1/4, and so on
  float events_16 = 0;
  float events_64 = 0;
  float events_256 = 0;
  float last = 0;   ///< 2 / (the age of the last event + 0.001)
  float first = 0;  ///< 100 times the age of the first event

  void operator+=(const Tally& more);
};

/// Without a direction, the two are the same.
struct BothWays {
  Tally out;
  Tally in;
};

class LinkHistory {
 public:
  /// The graph must outlive it. Hidden rows count for nothing.
  explicit LinkHistory(const GraphView& graph);

  const GraphView& graph() const { return graph_; }
  /// The merged, undirected view.
  const Csr& neighbours() const { return neighbours_; }

  const BothWays& of(Id node) const { return nodes_[node]; }
  /// As the first node sees them.
  BothWays between(Pair nodes) const;

  /// Visits each linked pair once, in ascending order.
  void for_pairs(const std::function<void(Pair, const BothWays&)>& visit) const;

 private:
  BothWays tally(Id node, Index first_row, Index last_row) const;

  const GraphView& graph_;
  const Csr& neighbours_;
  std::span<const float> ages_;  // of each row
  float median_weight_ = 1;
  float low_weight_ = 1;
  float typical_weight_ = 1;  // the median of their sizes
  std::vector<BothWays> nodes_;
};

}  // namespace graphkeel
