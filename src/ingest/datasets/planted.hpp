// A generated graph whose truth is known.
#pragma once

#include <string>

#include "graph/graph_data.hpp"

namespace graphkeel {

struct PlantedShape {
  Index nodes = 2000;
  Index links = 10000;  // true ones
  Index communities = 8;
  Index attributes = 500;
  Index attributes_per_node = 15;
  double mixing = 0.1;       // the share of true links that leave their community
  double noise = 0.05;       // false links for each true one
  double label_share = 0.2;  // the share of nodes whose community is given as a label
  std::uint64_t seed = 0;
};

struct PlantedGraph {
  GraphData graph;  // node ids are "0", "1", ...
  Array<Id> community;
  Array<Pair> false_links;  // ascending; they are among the graph's links
};

/// Throws UsageError for a shape that asks for more links than its communities can hold.
PlantedGraph planted_graph(const PlantedShape& shape);

/// The label of a community's nodes.
std::string community_name(Id community);

}  // namespace graphkeel
