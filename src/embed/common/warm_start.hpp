// Starting from an earlier model's parameters, matched by id.
#pragma once

#include <map>

#include "graph/graph_data.hpp"
#include "learn/nn/parameters.hpp"

namespace graphkeel {

/// How the rows of one kind, such as the attributes, line up with an earlier model's.
struct AxisMatch {
  Array<Id> old_numbers;  ///< of each row now, or kNone
  Index old_size = 0;
};

using AxisMatches = std::map<Axis, AxisMatch>;

AxisMatches match_axes(const GraphData& graph, const GraphData& old_graph);

/// Copies each block that `old` has. Throws UsageError if it has another shape.
void warm_start(Parameters& parameters, const Tensors& old, const AxisMatches& matches);

}  // namespace graphkeel
