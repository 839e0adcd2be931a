#pragma once

#include "graph/graph_data.hpp"

namespace graphkeel {

/// How many times as many events to expect in the `span` after the graph's last one as in the span
/// before it. Hidden rows count too. A steady trend is followed, and bursts are not.
double activity_growth(const GraphData& graph, double span);

}  // namespace graphkeel
