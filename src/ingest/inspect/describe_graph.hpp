#pragma once

#include <string>

#include "graph/graph_data.hpp"

namespace graphkeel {

/// One sentence: the counts of nodes, links, attributes and labels.
std::string summarise_graph(const GraphData& graph);

/// The counts, and what was merged, dropped or unmatched, as a JSON object.
std::string graph_counts_json(const GraphData& graph);

/// The peak of memory of a default fit, and the dimensions that it has.
struct FitEstimate {
  Index bytes;
  Index dim;
};

/// What `inspect` prints: for a person, and as JSON.
std::string describe_graph(const GraphData& graph, FitEstimate fit);
std::string graph_json(const GraphData& graph, FitEstimate fit);

}  // namespace graphkeel
