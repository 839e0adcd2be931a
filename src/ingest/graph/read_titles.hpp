// The column of --name-column.
#pragma once

#include "graph/node_titles.hpp"
#include "ingest/graph/read_context.hpp"

namespace graphkeel {

/// With nodes numbered in the order they were met.
class TitleRows {
 public:
  /// Reads the table's column of that name, if it has one. The first name of a node stands.
  void read(RowSource table, const std::string& column, ReadContext& reader);

  bool has_column() const { return has_column_; }

  /// `place` gives each node of the rows its number in the graph.
  NodeTitles placed(std::span<const Id> place) const;

 private:
  bool has_column_ = false;
  Names texts_;
  Array<Id> of_node_;
};

}  // namespace graphkeel
