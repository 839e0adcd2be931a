#pragma once

#include <optional>
#include <span>
#include <vector>

#include "graph/graph_data.hpp"
#include "io/graph/read_context.hpp"

namespace graphkeel {

struct LinkColumns {
  Index source = 0;
  Index target = 1;
  std::optional<Index> weight = {};
};

/// `named` is the `columns` option.
LinkColumns find_link_columns(RowSource& sheet, const Line& named);

/// The rows of a links input, as given.
struct LinkRows {
  std::vector<Pair> ends;
  std::vector<float> weights;  // empty without a weight column
};

LinkRows read_link_rows(RowSource& sheet, ReadContext& reader);

/// Makes one undirected link of each pair and counts what that merges and drops.
/// `place` gives each node of the rows its number in `graph`.
void merge_links(LinkRows rows, std::span<const Id> place, ReadContext& reader, GraphData& graph);

}  // namespace graphkeel
