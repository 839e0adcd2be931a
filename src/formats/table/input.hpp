#pragma once

#include <optional>

#include "formats/table/row_source.hpp"

namespace graphkeel {

/// The text of a file, which the scans of its tables keep alive.
using SharedText = std::shared_ptr<const Bytes>;

/// What an input is for.
enum class Role { links, attributes, labels, split, nodes, pairs, ids };

/// What the options say, where that changes how a format is read.
struct LinkKind {
  bool prefix_sides = false;
  bool directed = false;
  bool timed = false;
  bool number_labels = false;
};

/// The table that was asked for, and what else its file holds: GraphML, LINQS and gnn-benchmark
/// files bring attributes or labels, and a matrix has nodes without links.
struct Input {
  RowSource table;
  std::optional<RowSource> nodes = {};
  std::optional<RowSource> attributes = {};
  std::optional<RowSource> labels = {};
};

/// The input for `role` from a file that holds a whole graph, whose links are `graph.table`.
inline Input part_for(Input graph, Role role) {
  if (role == Role::links || role == Role::pairs) return graph;
  if ((role == Role::nodes || role == Role::ids) && graph.nodes) return {*graph.nodes};
  if (role == Role::labels && graph.labels) return {*graph.labels};
  if (!graph.attributes) fail("{} holds links, and no data on the nodes.", graph.table.name);
  return {.table = *graph.attributes, .labels = graph.labels};
}

}  // namespace graphkeel
