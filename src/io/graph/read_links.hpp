#pragma once

#include <span>
#include <vector>

#include "graph/graph_data.hpp"
#include "io/graph/read_context.hpp"

namespace graphkeel {

/// The rows of a links input, as given.
struct LinkRows {
  std::vector<Pair> ends;
  std::vector<float> weights;  // empty without a weight column
  std::vector<double> times;   // empty without a time column
};

LinkRows read_link_rows(RowSource& sheet, ReadContext& reader);

/// Makes one link of each pair, or of each direction if the graph has them; rows with times stay
/// events. Counts what that merges and drops.
/// `place` gives each node of the rows its number in `graph`.
void merge_links(LinkRows rows, std::span<const Id> place, ReadContext& reader, GraphData& graph);

}  // namespace graphkeel
