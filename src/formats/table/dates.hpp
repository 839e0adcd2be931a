// Dates and times of day as people write them, as seconds since 1970 in UTC.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace graphkeel {

/// Both readings of a date such as 05/03/2024. One is NaN if no such day exists, and they are
/// equal for the forms that leave no doubt.
struct WrittenDate {
  double day_first;
  double month_first;
};

/// A time without a zone is in UTC. Times are kept to the microsecond. With `is_time`, the
/// text is known to be one, so forms count that codes have too.
std::optional<WrittenDate> written_date(std::string_view text, bool is_time = false);

/// 20240305, which the hour, minute and second may follow.
std::optional<double> packed_date(double number);

/// "2024-03-05" or, unless it is midnight, "2024-03-05 14:30:00". Nothing past the year 9999.
std::optional<std::string> date_text(double seconds);
/// The same, with the microseconds if there are any.
std::optional<std::string> exact_date_text(double seconds);

/// How a column of times was read.
struct TimeFormat {
  bool calendar = false;   // then times are seconds since 1970 in UTC, else the numbers as given
  std::string unit;        // of Unix times
  std::string date_order;  // empty unless it was given or the dates needed one
};

}  // namespace graphkeel
