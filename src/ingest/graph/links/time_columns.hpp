// Which columns hold times. One file of links and the draft of a schema ask alike.
#pragma once

#include "formats/table/row_source.hpp"

namespace graphkeel {

struct TimeColumn {
  Index column;
  bool is_calendar;  ///< it holds dates or Unix times
  bool is_named;     ///< as a time is
  bool is_update;    ///< its name says when the row was last written
  bool is_deadline;  ///< its name says when something is due, and so not when it happened
};

/// Whether it is called an id, but holds dates or years, as a star schema's `OrderDateKey` does.
bool is_time_key(const RowSource& table, Index column);

/// The columns that may hold the rows' times, by their names and first rows, the likeliest first.
/// Ids can look like Unix times, so numbers without such a name count only after two other columns.
std::vector<TimeColumn> time_columns(const RowSource& table);

/// The columns that complete its times: a year's month and day, and a day's clock or hour.
Array<Index> finer_columns(const RowSource& table, Index column);

/// How `--time` or a schema names a column's times: "date", or "date,time" with such a column.
std::string time_option(const RowSource& table, Index column);

}  // namespace graphkeel
