// Estimates of memory, fitted to measured peaks.
#pragma once

#include "graph/graph_data.hpp"

namespace graphkeel {

/// The program, and the copies of the graph that any fit keeps.
Index bytes_beside_training(const GraphData& graph);

/// With fewer attributes, or for a node without any, keel learns a free vector.
constexpr Index kEnoughAttributes = 256;

/// keel's training, on each of `ranks`. It is here because `inspect` shows it.
Index bytes_for_keel(const GraphData& graph, Index dim, int ranks = 1);

}  // namespace graphkeel
