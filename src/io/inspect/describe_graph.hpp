#pragma once

#include <string>

#include "graph/graph_data.hpp"

namespace graphkeel {

/// One sentence: the counts of nodes, links, attributes and labels.
std::string summarise_graph(const GraphData& graph);

/// The counts, and what was merged, dropped or unmatched, as a JSON object.
std::string graph_counts_json(const GraphData& graph);

}  // namespace graphkeel
