// Which columns of a table hold the ends, the weight and the time of its links.
#pragma once

#include <optional>
#include <string>

#include "formats/table/row_source.hpp"
#include "ingest/graph/read_context.hpp"

namespace graphkeel {

struct LinkColumns {
  Index source = 0;
  Index target = 1;
  std::optional<Index> weight = {};
  std::optional<Index> time = {};
  std::optional<Index> relation = {};
  std::optional<Index> between = {};  ///< unused names between the ends, as a triple has

  /// Whether the rows are events of one node each, and no links. Only a forecast reads such rows.
  bool has_one_end() const { return source == target; }
  bool uses(Index column) const {
    return column == source || column == target || column == weight || column == time ||
           column == relation;
  }
};

/// The column of --link-label, which is marked as a key so that nothing else reads it. A table of a
/// schema may lack it.
std::optional<Index> mark_link_label(RowSource& table, const ReadOptions& options);

/// Those that the options name, else those that a model's links had, else the likeliest.
LinkColumns find_link_columns(RowSource& table, const ReadOptions& options);

/// What later files need to be read alike.
LinkLayout layout_of(const RowSource& table, const LinkColumns& columns);

/// Names `--time` if a column looks like a time.
void suggest_time_column(RowSource& table, const LinkColumns& columns);

/// A column whose name is that of a link's type.
std::optional<Index> likely_relation_column(const RowSource& table);
/// Names `--relation` if there is one.
void suggest_relation_column(RowSource& table, const LinkColumns& columns);

/// NetworkX writes a link's data as `{'weight': 2.5, 'colour': 'red'}`.
bool holds_dictionaries(const RowSource& table, Index column);

struct LinkEnds {
  Index source = 0;
  Index target = 1;
  bool shown = false;                  ///< by their names or shared ids, not just by their places
  std::optional<Index> relation = {};  ///< names that stand between them, as in a triple
  std::string doubt = {};              ///< what speaks against them, if the evidence is mixed
};

/// Whether the names of two ends, such as `to_city` and `from_city`, put the target first.
bool names_target_first(std::string_view first, std::string_view second);

/// Those of `columns` that can name the nodes of events: the `subject`, and any other that holds no
/// amounts, no few categories and no ids of the rows themselves.
Array<Index> id_columns_of_events(const RowSource& table, Array<Index> columns,
                                  std::optional<Index> subject);

/// Chooses among two or more `columns`, for a table that has no `source` and `target`.
LinkEnds find_link_ends(const RowSource& table, Array<Index> columns);

}  // namespace graphkeel
