#pragma once

#include <vector>

#include "graph/graph_data.hpp"
#include "learn/search/neighbours.hpp"
#include "report/map/repulsion.hpp"

namespace graphkeel {

/// Nodes laid out in the plane. Every member has an entry for each of `nodes`.
struct NodeMap {
  Array<Id> nodes;               // ascending: all of the graph's, or a uniform sample
  Matrix directions;             // their embeddings, at unit length
  std::vector<Ranking> nearest;  // by cosine, as positions in `nodes`
  Array<Point> places;

  Id size() const { return static_cast<Id>(nodes.size()); }
  /// The positions of the nodes of this type, or of all.
  Array<Id> places_of_type(const GraphData& graph, Id type) const;
  /// The places, centred in the square from (0, 0) to (side, side) and filling it one way.
  Array<Point> places_in_square(float side) const;
};

/// Makes each node's `nearest` the best `count` of its own type.
void keep_nearest_by_type(NodeMap& map, const GraphData& graph, Index count,
                          const Context& context);

NodeMap map_nodes(ConstView embeddings, Index max_nodes, std::uint64_t seed,
                  const Context& context);

}  // namespace graphkeel
