#pragma once

#include "graph/graph_view.hpp"
#include "report/colouring.hpp"
#include "report/node_map.hpp"

namespace graphkeel {

/// k-means of the map's nodes of this type, or of all. A cluster is named by the words that its
/// nodes have more often than the others, or else after its best-linked node.
Colouring cluster_colouring(const GraphView& graph, const NodeMap& map, Id type, std::uint64_t seed,
                            const Context& context);

}  // namespace graphkeel
