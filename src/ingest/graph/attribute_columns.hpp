// What the values of a column say about how to read it.
#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "core/types.hpp"
#include "formats/table/numbers.hpp"
#include "graph/attributes.hpp"
#include "graph/graph_data.hpp"
#include "ingest/graph/attribute_cells.hpp"

namespace graphkeel {

enum class ColumnUse {
  presence,  // flags, counts and other values that are mostly zero
  numeric,   // measurements
  date,      // a measurement, in days since 1970
  category,  // an attribute `column=value` for each value
  list,      // the same, with several in a cell
  words,     // an attribute `column:word` for each word
  ignored
};

constexpr Index kFewColumns = 100;

struct ColumnProfile {
  Index numbers = 0;
  Index nonzero = 0;
  Index ones = 0;
  Index missing = 0;
  Index texts = 0;
  Index dates = 0;  // among the texts
  bool negative = false;
  bool fractional = false;
  bool padded = false;  // a number has a leading zero, as postcodes do
  float least_positive = std::numeric_limits<float>::infinity();
  float largest = 0;
  Index first_text_line = 0;
  std::string first_text;
  bool texts_differ = false;
  /// Whether some date can only be read so, and whether some can be read in both ways.
  bool day_first = false, month_first = false, either_order = false;

  /// `text` is as it was written, if it was.
  void add_number(float value, std::string_view text);
  void add_text(std::string_view text, Index line);

  bool holds_dates() const { return dates > 0 && dates == texts && numbers == 0; }
  /// Text of many kinds, of which some happens to read as numbers, such as the titles of films.
  bool is_mostly_text() const { return texts > numbers || (texts_differ && 2 * texts >= numbers); }
  /// Whole numbers that are declared to be text, or written as no number is.
  bool holds_codes(bool declared_text) const {
    return texts == 0 && !negative && !fractional && (padded || (declared_text && largest > 1));
  }

  /// For a column of numbers. Among many columns it never counts zeros, which triplets leave out,
  /// so both forms agree. `described` nodes have a value other than 0 in one of the input's
  /// `columns`. `own_name` is false for one of a numbered family.
  ColumnUse use_of_numbers(Index described, Index columns, bool own_name) const;
};

/// Whether each name has letters, and more than its digits to tell it from the others.
Array<bool> own_names(const Names& columns);

/// What the distinct values of a column of text show about lists in its cells.
enum class Listed { no, maybe, yes };
Listed lists_among(const Names& values);

/// The measurements that make a vector: at least 100 whose names differ only in their digits, each
/// known of a quarter or more of the graph's `nodes`.
Array<Id> vector_columns(const Names& names, std::span<const ColumnUse> uses,
                         std::span<const ColumnProfile> profiles, Index nodes);

/// Whether a column of text has so many values that it names nodes rather than groups them.
constexpr bool too_many_values(Index distinct, Index cells) {
  return distinct > 10 && 2 * distinct > cells;
}

/// The first pass over attributes: how each column is to be read.
struct ColumnUses {
  std::vector<ColumnUse> uses;  // a column each, like the next
  std::vector<ColumnProfile> profiles;
  Array<Id> nodes;  // all that the input names
  Index rows = 0;
  Names unknown;  // the columns with values that `old` lacks
};

/// By the options, the declared types and the values; or as the columns of `old` were read. Lists
/// and dates are noted in the reader's report, for new nodes.
ColumnUses find_column_uses(RowSource& table, AttributeCells& cells, NumberReader& numbers,
                            ReadContext& reader, const Attributes* old);

}  // namespace graphkeel
