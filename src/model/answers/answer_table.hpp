// An answer before it is text. Its ids are numbers, and its columns are in the work's Storage.
#pragma once

#include <variant>

#include "graph/names.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

/// A column of text, in which each cell is one of `names`.
struct NamedCells {
  Names names;
  Array<Id> ids;
};

struct AnswerColumn {
  std::string name;
  /// Users get a float as_printed().
  std::variant<std::vector<std::string>, NamedCells, Array<Index>, Array<double>, Array<float>>
      values;
};

struct AnswerTable {
  Index rows() const;
  /// So many rows from `first` on, as users get them.
  Table slice(Index first, Index count) const;
  Table whole() const { return slice(0, rows()); }
  /// Copies row k of `part`, which has the same columns, to row `rows[k]`.
  void scatter(const AnswerTable& part, std::span<const Id> rows);

  std::vector<AnswerColumn> columns;
};

}  // namespace graphkeel
