// What a table's names and values say about each of its columns.
#pragma once

#include <optional>

#include "formats/table/name_words.hpp"
#include "formats/table/row_source.hpp"
#include "graph/names.hpp"

namespace graphkeel {

struct ProfiledColumn {
  std::string name;  ///< empty if the table has no header
  Index place = 0;
  Line words;            ///< of its name, without a last one that only says "id"
  bool says_id = false;  ///< it had such a word

  Names values;  ///< distinct; of very many, the first
  Index filled = 0;
  Index numbers = 0;
  Index whole_numbers = 0;
  Index dates = 0;
  Index phrases = 0;  ///< cells with a space
  Index lists = 0;    ///< cells with a mark between items
  double least = INFINITY;
  double most = -INFINITY;

  /// Its words as one.
  std::string stem() const;
  bool all_numbers() const { return filled > 0 && numbers == filled; }
  bool all_whole() const { return filled > 0 && whole_numbers == filled; }
  /// Whether it could name nodes at all.
  bool may_hold_ids() const {
    return filled > 0 && dates < filled && (!all_numbers() || all_whole());
  }
  bool is_time() const;
  /// The share of its distinct values that `ids` has.
  double share_among(const Names& ids) const;
};

struct TableProfile {
  TableProfile(const RowSource& table, std::string path);

  /// Whether a column has a value of its own in every row, but for a few slips.
  bool is_unique(const ProfiledColumn& column) const;

  std::string file;  ///< as the schema names it
  Line words;        ///< of the file's name
  Index rows = 0;
  std::vector<ProfiledColumn> columns;  ///< without an index or empty ones
  std::optional<Index> relation;        ///< the place of a column that looks like one
};

}  // namespace graphkeel
