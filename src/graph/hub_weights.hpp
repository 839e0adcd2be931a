#pragma once

#include "core/random.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

/// How much each pair counts in validation. It is 1, unless an end has so large a share of all
/// links that scores and probabilities would be about that one node. A node whose only links are to
/// such hubs counts as little as they do.
class HubWeights {
 public:
  explicit HubWeights(const GraphData& graph);

  /// Whether every weight is 1.
  bool none() const { return of_node_.empty(); }

  /// In (0, 1].
  float of(Id node) const { return none() ? 1 : of_node_[node]; }
  float of(Pair pair) const { return std::min(of(pair.first), of(pair.second)); }

  /// True with a chance of of(pair).
  bool draws(Pair pair, Random& random) const { return none() || random.uniform() < of(pair); }

  /// The sum of the weights of the graph's distinct links.
  double of_links(const GraphData& graph) const;

  /// draw_non_links(), with each node in proportion to its weight.
  Array<Pair> non_links(const GraphData& graph, Index count, Random& random) const;

 private:
  Array<float> of_node_;
};

}  // namespace graphkeel
