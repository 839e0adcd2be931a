// A graph as the tensors of a model file.
#pragma once

#include "core/tensors.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

/// All of it but `reading`, which names files and so is no part of the graph's fingerprint.
/// No link may be hidden.
Tensors graph_to_tensors(const GraphData& graph);

/// Checks every invariant of GraphData, since the tensors come from a file.
GraphData graph_from_tensors(const Tensors& tensors);

}  // namespace graphkeel
