// --horizon without labels, which is about the next links.
#pragma once

#include <string>

#include "graph/graph_data.hpp"
#include "graphkeel/options.hpp"

namespace graphkeel {

/// Takes --horizon out of `options` and returns it, unless they or `has_labels` ask for a forecast.
std::string take_link_horizon(Options& options, bool has_labels);

/// Sets the graph's horizon, unless `span` is empty. Throws UsageError if it has no events.
void set_link_horizon(const std::string& span, GraphData& graph);

}  // namespace graphkeel
