// What the names in a header say about their columns.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "formats/table/row_source.hpp"

namespace graphkeel {

enum class Meaning {
  source,
  target,
  weight,
  node,
  attribute,
  value,
  label,
  split,
  relation,
  other
};

/// Case, punctuation, units in brackets and Neo4j's type suffixes make no difference.
bool means(std::string_view name, Meaning meaning);

/// Whether it is a name that headers have and ids seldom do.
bool is_column_word(std::string_view name);

/// Whether it is a name such as `time`, `created_at` or `orderDate`.
bool names_a_time(std::string_view name);

/// The column among `columns` whose name has that meaning; the most usual name wins.
std::optional<Index> column_meaning(const RowSource& table, std::span<const Index> columns,
                                    Meaning meaning);

/// The column that a user calls `wanted`: its name in any case, or its position from 1.
std::optional<Index> column_called(const RowSource& table, const std::string& wanted);
/// Throws, naming `flag` and the table's columns, if there is none.
Index require_column(const RowSource& table, const std::string& wanted, std::string_view flag);

/// How an option names the column in a message: by its name if a shell takes that as it is.
std::string column_option(const RowSource& table, Index column);

/// Whether the cells of `column` count up by one from 0 or 1.
bool counts_rows(std::span<const Line> lines, Index column);

/// Whether the header marks `column` as the row index of pandas, R or a spreadsheet.
bool is_index_column(const RowSource& table, Index column);

/// Whether `column` has numbers, and else only missing values.
bool holds_numbers(std::span<const Line> lines, Index column);

}  // namespace graphkeel
