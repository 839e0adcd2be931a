// Which columns hold times. One file of links and the draft of a schema ask alike.
#pragma once

#include "formats/table/row_source.hpp"

namespace graphkeel {

struct TimeColumn {
  Index column;
  bool is_calendar;  ///< it holds dates or Unix times
  bool is_named;     ///< as a time is
  bool is_update;    ///< its name says when the row was last written
};

/// The columns that may hold the rows' times, by their names and first rows, the likeliest first.
/// Ids can look like Unix times, so numbers without such a name count only after two other columns.
std::vector<TimeColumn> time_columns(const RowSource& table);

/// If a column has days, the one that has the times of day.
std::optional<Index> clock_beside(const RowSource& table, Index column);

/// How `--time` or a schema names a column's times: "date", or "date,time" with such a clock.
std::string time_option(const RowSource& table, Index column);

}  // namespace graphkeel
