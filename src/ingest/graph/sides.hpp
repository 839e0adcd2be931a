// Which side of a bipartite graph each node is on.
#pragma once

#include <span>
#include <vector>

#include "graph/graph_data.hpp"
#include "ingest/graph/read_context.hpp"

namespace graphkeel {

/// Whether the graph was read with `prefix-sides`.
bool has_side_prefixes(const GraphData& graph);

/// Gives each node that has no type yet that of its side. `rows` are (source, target)
/// and `place` gives their nodes' numbers in `graph`. Throws if a node is on both sides.
void assign_sides(std::span<const Pair> rows, std::span<const Id> place, ReadContext& reader,
                  GraphData& graph);

}  // namespace graphkeel
