// What a table's names and values say about each of its columns.
#pragma once

#include <cmath>
#include <deque>

#include "formats/table/row_source.hpp"
#include "graph/names.hpp"

namespace graphkeel {

/// How a column's distinct values lie among some ids.
struct Containment {
  double share = 0;     ///< of the values that are ids
  double coverage = 0;  ///< of the ids that are values
  /// The log of how much likelier that share is for a foreign key than by chance. Text is seldom an
  /// id by chance. A whole number is one as often as the numbers next to it are.
  double evidence = 0;

  /// At odds of 400 to one.
  bool is_beyond_chance() const { return evidence >= 6; }
};

struct ProfiledColumn {
  std::string name;  ///< empty if the table has no header; "a,b" if it joins two columns
  Index place = 0;
  Line words;                ///< of its name, without a last one that only says "id"
  bool says_id = false;      ///< it had such a word
  bool in_key = false;       ///< it is a part of a joined column
  bool is_time_key = false;  ///< and not the table's own, as in a table of dates
  bool shares_name = false;  ///< with another column, so only its place tells which it is

  Names values;  ///< distinct, without fractions; of very many, the first
  Index filled = 0;
  Index numbers = 0;
  Index whole_numbers = 0;
  Index dates = 0;
  Index phrases = 0;  ///< cells with a space
  Index lists = 0;    ///< cells with a mark between items
  double least = INFINITY;
  std::string first_text;  ///< that is no number

  /// Its words as one.
  std::string stem() const;
  /// For a comment.
  std::string title() const;
  bool all_numbers() const { return filled > 0 && numbers == filled; }
  bool all_whole() const { return filled > 0 && whole_numbers == filled; }
  /// As codes of a channel or the numbers of an order's lines have.
  bool has_few_values() const { return values.size() <= 25 && filled >= Index{20} * values.size(); }
  /// Whether it could name nodes at all.
  bool may_hold_ids() const { return filled > 0 && !is_time() && (!all_numbers() || all_whole()); }
  bool is_time() const;
  Containment among(const Names& ids) const;
};

struct TableProfile {
  /// `part` is its name within a database, if it is in one.
  TableProfile(RowSource table, std::string path, std::string part);

  /// Null if there is none. "a,b" joins those columns.
  const ProfiledColumn* find(const std::string& name) const;
  const ProfiledColumn* find_or_join(const std::string& name);
  /// The share of the rows that have a value of their own in the column.
  double uniqueness(const ProfiledColumn& column) const;
  /// Whether a column has the value of another in most of the rows that it fills.
  bool copies(const ProfiledColumn& column, const ProfiledColumn& original) const;

  RowSource source;
  std::string file;   ///< as the schema names it
  std::string table;  ///< likewise
  std::string title;  ///< the table's name, or the file's up to its extension
  Line words;         ///< of that
  Index rows = 0;
  std::deque<ProfiledColumn> columns;  ///< without an index or empty ones
  std::optional<Index> relation;       ///< the place of a column that looks like one

 private:
  void add_columns(std::span<const Index> places);
};

}  // namespace graphkeel
