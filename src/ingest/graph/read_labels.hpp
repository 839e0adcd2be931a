// The inputs that say one thing about each node: labels, the split, and that it exists.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "graph/graph_data.hpp"
#include "ingest/graph/read_context.hpp"

namespace graphkeel {

struct LabelRows {
  IdPool names;
  Array<Pair> cells;      // (node, label)
  Array<float> quantity;  // by node, if the labels are numbers; may end before the last
  Array<Id> nodes;        // all that the input names
  std::string column;     // its name, if the labels are one column
};

LabelRows read_label_rows(RowSource& table, ReadContext& reader);

/// `place` gives each node of the rows its number in the graph.
Labels build_labels(LabelRows rows, std::span<const Id> place);

/// Warns if the labels that a fit would train on are all the same.
void check_label_variety(const GraphData& graph, ReadReport& reading);

struct SplitRows {
  std::vector<std::optional<SplitPart>> of_node;  // may end before the last node
  Array<Id> nodes;
};

SplitRows read_split_rows(RowSource& table, ReadContext& reader);

Array<Id> read_node_rows(RowSource& table, ReadContext& reader);

}  // namespace graphkeel
