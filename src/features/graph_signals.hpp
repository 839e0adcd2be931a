// What pair features are computed from.
#pragma once

#include <span>
#include <vector>

#include "core/context.hpp"
#include "core/matrix.hpp"
#include "features/coded_attributes.hpp"
#include "features/path_counts.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

/// What a model adds to the graph's own signals. It may be empty.
struct Embedded {
  ConstView unit;
  std::span<const float> popularity;
};

struct NodeSignals {
  float popularity = 0;     ///< the model's h
  float log_degree = 0;     ///< log(1 + degree)
  float local_density = 0;  ///< its mean cosine with its ten nearest vectors
  bool is_new = false;
};

struct SignalConfig {
  Id settled;            ///< the nodes from here on are new, as in normalised_adjacency
  Index spread_columns;  ///< the most that the spread attributes take
  PathConfig paths = {};
};

struct GraphSignals {
  /// Links of weight 0 are left out; `link_weights` may be empty, and `coded` may have no columns.
  /// `embedded` must outlive it.
  GraphSignals(const GraphData& graph, std::span<const float> link_weights, CodedAttributes coded,
               const Embedded& embedded, const SignalConfig& config, const Context& context);

  ConstView embeddings;  ///< n x d, in rows of length 1
  PathCounts paths;
  CodedAttributes attributes;
  Matrix spread;  ///< those, spread over 0 to 4 hops, in rows of length 1
  std::vector<NodeSignals> nodes;
  NodeSignals average;
};

}  // namespace graphkeel
