// What the values of a column say about how to read it.
#pragma once

#include <limits>
#include <string>
#include <string_view>

#include "core/types.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

enum class ColumnUse {
  presence,  // flags, counts and other values that are mostly zero
  numeric,   // measurements
  category,  // an attribute `column=value` for each value
  list,      // the same, with several in a cell
  words,     // an attribute `column:word` for each word
  ignored
};

struct ColumnProfile {
  Index numbers = 0;
  Index nonzero = 0;
  Index ones = 0;
  Index missing = 0;
  Index texts = 0;
  bool negative = false;
  bool fractional = false;
  float least_positive = std::numeric_limits<float>::infinity();
  Index first_text_line = 0;
  std::string first_text;

  void add_number(float value);
  void add_text(std::string_view text, Index line);

  /// For a column of numbers. It never counts zeros, which triplets leave out, so both forms
  /// agree. `described` nodes have a value other than 0 in one of the input's `columns`.
  ColumnUse use_of_numbers(Index described, Index columns) const;
};

/// The measurements that make a vector: at least 100 whose names differ only in their digits, each
/// known of a quarter or more of the graph's `nodes`.
std::vector<Id> vector_columns(const Names& names, std::span<const ColumnUse> uses,
                               std::span<const ColumnProfile> profiles, Index nodes);

/// The categories in a cell: `a|b`, `a; b`, `a,b` or `['a', 'b']`.
std::vector<std::string_view> list_items(std::string_view cell);

/// Whether a column of text has so many values that it names nodes rather than groups them.
constexpr bool too_many_values(Index distinct, Index cells) {
  return distinct > 10 && 2 * distinct > cells;
}

}  // namespace graphkeel
