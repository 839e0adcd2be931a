#pragma once

#include <string>
#include <vector>

#include "graph/graph_data.hpp"

namespace graphkeel {

/// One way to weigh the nodes around a node.
struct Neighbourhood {
  std::string key;
  std::string title;  ///< a plural noun
  Csr links;          ///< n x n, with positive weights
};

/// First all neighbours alike; then those that direction, weight, sign and time tell apart.
std::vector<Neighbourhood> neighbourhoods_of(const GraphData& graph);

}  // namespace graphkeel
