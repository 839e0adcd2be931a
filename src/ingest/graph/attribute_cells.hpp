// Both forms of an attribute input, wide and triplets, as one stream of (node, column, cell).
#pragma once

#include <functional>
#include <optional>

#include "ingest/graph/read_context.hpp"

namespace graphkeel {

/// The columns of a table of events but for its keys, which are Declared::spread, and an index.
Array<Index> value_columns_of(const RowSource& events);

class AttributeCells {
 public:
  /// `label_column` names a column of the table that holds the labels, and so is no attribute.
  AttributeCells(RowSource& table, ReadContext& reader, const std::string& label_column);

  /// The user's columns or, for triplets, the attribute names met so far.
  const Names& columns() const { return columns_.names(); }
  Id column_count() const { return columns_.size(); }
  /// The name of a column's attribute, or how those of its categories and words start.
  std::string stem_of(Id column) const {
    const std::string own = reader_.options.column_prefix().append(columns()[column]);
    const auto shared = reader_.options.shared_texts.find(own);
    return shared == reader_.options.shared_texts.end() ? own : shared->second;
  }
  /// For a message: its name in quotes or, as the options take a column without one, its position.
  std::string title_of(Id column) const {
    if (name_) return excerpt(columns()[column]);
    return (is_unnamed(column) ? "column " : "") + table_.column_name(values_[column]);
  }
  /// Of the first few of these.
  std::string titles_of(std::span<const Id> columns, std::size_t most = 8) const;
  Id node_count() const { return reader_.options.rows_are_nodes ? rows_ : reader_.nodes.size(); }
  /// Whether it has a column for each attribute, and not a row for each entry.
  bool is_wide() const { return !name_; }

  /// The table's columns that hold values.
  const Array<Index>& value_columns() const { return values_; }
  /// Whether an option names a column that has been met. A column of vectors stands for all their
  /// numbers.
  bool is_named(Id column, const std::string& wanted) const;
  Declared type_of(Id column) const {
    return name_ ? Declared::nothing : table_.type_of(values_[column]);
  }
  /// Whether it is a column without a name, such as a separator at the end of each line makes.
  bool is_unnamed(Id column) const { return !name_ && table_.title(values_[column]).empty(); }

  /// Calls visit(node, column, row, position of the cell in the row). Returns the number of rows.
  template <class Visit>
  Index each(const Visit& visit) {
    const Cell one = {{}, 1};
    const auto visit_row = [&](Id node, Id named, const Row& row) {
      if (!name_) {
        for (Id j = 0; j < std::ssize(values_); ++j) visit(node, j, row, values_[j]);
      } else if (values_.empty()) {
        visit(node, named, Row{{&one, 1}, row.line}, 0);
      } else {
        visit(node, named, row, values_[0]);
      }
    };
    rows_ = 0;
    if (is_numbered()) {
      for (; rows_ < std::ssize(row_nodes_); ++rows_)
        visit_row(row_nodes_[rows_], row_columns_[rows_], {});
      return rows_;
    }
    return reader_.each_row(table_, [&](const Row& row) {
      const Id at = rows_++;
      const Id node = reader_.options.rows_are_nodes ? at
                      : row_nodes_.empty()           ? reader_.add_node(table_, row, node_)
                                                     : row_nodes_[at];
      visit_row(node,
                !name_                 ? kNone
                : row_columns_.empty() ? column_in(row)
                                       : row_columns_[at],
                row);
    });
  }

 private:
  /// Whether the rows hold nothing but two ids, which have their numbers.
  bool is_numbered() const {
    return values_.empty() && !row_nodes_.empty() && !row_columns_.empty();
  }
  Id column_in(const Row& row);
  bool find_triplets(Array<Index> others);
  bool nodes_repeat(Index column) const;

  RowSource& table_;
  ReadContext& reader_;
  Index node_ = 0;
  Id rows_ = 0;                        // that have been visited
  Array<Id> row_nodes_, row_columns_;  // a row each, if they could be numbered at once
  std::optional<Index> name_;          // of the attribute, in triplets
  Array<Index> values_;
  IdPool columns_;
};

}  // namespace graphkeel
