// A column of times. What 05/03/2024 or 1709640000 means is settled by the whole column.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "formats/table/dates.hpp"
#include "formats/table/numbers.hpp"

namespace graphkeel {

/// Whether every cell of `column` is a written date, or a packed date or a Unix time.
bool holds_dates(std::span<const Line> lines, Index column);
bool holds_calendar_numbers(std::span<const Line> lines, Index column);

/// One written date, packed date, Unix time or year, as seconds since 1970; else NaN.
double calendar_seconds(std::string_view text, bool month_first);

/// "day-first dates" or "Unix seconds".
std::string describe_time_format(const TimeFormat& format);

/// A date in UTC, with the time of day if it is not midnight, or else the plain number.
std::string time_text(const TimeFormat& format, double time);

/// The times that a model has, which later ones must fit.
struct KnownTimes {
  TimeFormat format;
  double first = 0;
  double last = 0;
};

class TimeReader {
 public:
  /// `date_order` and `decimal` are those options.
  TimeReader(RowSource& table, Index column, const std::string& date_order,
             const std::string& decimal, std::optional<KnownTimes> known);

  /// Takes every row of the table in turn. Throws if its time is missing or cannot be read.
  void add(const Row& row);

  /// The time of each row: seconds since 1970 if format() is then a calendar's.
  Array<double> finish();
  const TimeFormat& format() const { return format_; }

 private:
  /// The first cell of some kind, for messages.
  struct Example {
    std::string text;
    Index line;
  };

  void keep(std::optional<Example>& example, const Row& row) const;
  std::string cite(const Example& example) const;
  void add_date(const Row& row, WrittenDate date);
  void settle_order();
  bool unpack_dates();
  void convert_unix_times();
  void convert_as_known();
  void require_known_kind() const;

  RowSource& table_;
  Index column_;
  NumberReader numbers_;
  std::optional<KnownTimes> known_;
  TimeFormat format_;
  bool order_given_;
  Array<double> times_;
  Array<double> month_first_;  // the other reading of each, while the order is open
  std::optional<Example> number_, date_, doubtful_, shows_order_;
};

}  // namespace graphkeel
