#include "formats/table/time_reader.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/text.hpp"

namespace graphkeel {
namespace {

constexpr std::string_view kDayFirst = "day-first";
constexpr std::string_view kMonthFirst = "month-first";

/// What pandas makes of a missing time among integers.
constexpr double kNotATime = -0x1p63;

struct UnixUnit {
  std::string_view name;
  double per_second;
};
constexpr std::array<UnixUnit, 4> kUnixUnits = {
    {{"seconds", 1}, {"milliseconds", 1e3}, {"microseconds", 1e6}, {"nanoseconds", 1e9}}};

/// The unit in which the number is a time from 1979 to 2128.
std::optional<std::size_t> unix_unit(double number) {
  for (std::size_t k = 0; k < kUnixUnits.size(); ++k) {
    const double second = kUnixUnits[k].per_second;
    if (number >= 3e8 * second && number < 5e9 * second) return k;
  }
  return {};
}

/// Rounded as written dates are, so that every spelling of a time gives one number.
double unix_seconds(double number, const UnixUnit& unit) {
  const double micros = unit.per_second > 1e6 ? number / 1e3 : number * (1e6 / unit.per_second);
  return std::round(micros) / 1e6;
}

}  // namespace

bool holds_dates(std::span<const Line> lines, Index column) {
  return !lines.empty() && std::ranges::all_of(lines, [&](const Line& line) {
    return written_date(line[column]) && !looks_numeric(line[column]);
  });
}

bool holds_calendar_numbers(std::span<const Line> lines, Index column) {
  return !lines.empty() && std::ranges::all_of(lines, [&](const Line& line) {
    const double number = plain_number(line[column]).value_or(0);
    return unix_unit(number) || packed_date(number);
  });
}

double calendar_seconds(std::string_view text, bool month_first) {
  if (const std::optional<double> number = plain_number(text)) {
    if (const auto date =
            packed_date(is_digits(text) && text.size() == 4 ? 10'000 * *number + 101 : *number))
      return *date;
    const auto unit = unix_unit(*number);
    return unit ? unix_seconds(*number, kUnixUnits[*unit]) : kMissing;
  }
  const std::optional<WrittenDate> date = written_date(text, /*is_time=*/true);
  return !date ? kMissing : month_first ? date->month_first : date->day_first;
}

std::string describe_time_format(const TimeFormat& format) {
  if (!format.calendar) return "plain numbers";
  if (!format.unit.empty()) return "Unix " + format.unit;
  return format.date_order.empty() ? "dates" : format.date_order + " dates";
}

std::string time_text(const TimeFormat& format, double time) {
  return (format.calendar ? date_text(time) : std::nullopt).value_or(fmt::format("{}", time));
}

TimeReader::TimeReader(RowSource& table, Index column, const std::string& date_order,
                       const std::string& decimal, std::optional<KnownTimes> known)
    : table_(table),
      column_(column),
      numbers_(table, {column}, decimal),
      known_(std::move(known)),
      order_given_(date_order != "auto") {
  if (order_given_) format_.date_order = date_order;
  times_.reserve(table.expected_rows);
}

void TimeReader::keep(std::optional<Example>& example, const Row& row) const {
  if (!example) example = {excerpt(row[column_]), row.line};
}

std::string TimeReader::cite(const Example& example) const {
  return fmt::format("{} ({} {})", example.text, table_.unit, example.line);
}

void TimeReader::add(const Row& row) {
  const Cell& cell = row[column_];
  // Each kind of column tries its own kind first, so a cell is parsed once.
  const bool wordy =
      !cell.text.empty() && std::isalpha(static_cast<unsigned char>(cell.text[0])) != 0;
  const auto number = date_ || wordy ? std::nullopt : numbers_.read(row, column_);
  if (number && !std::isnan(*number) && *number != kNotATime) {
    keep(number_, row);
    times_.push_back(*number + 0.0);  // never -0
    return;
  }
  std::string buffer;
  const std::string_view text = cell.spelled(buffer);
  const auto date = written_date(text, /*is_time=*/true);
  if (date && !number_) return add_date(row, *date);
  if (number || is_missing_mark(text) || text == "NaT") {
    table_.fail_at(row, "the time is missing. Fill in column {} or remove the row.",
                   table_.column_name(column_));
  }
  if (date || (date_ && looks_numeric(text))) {
    table_.fail_at(row, "column {} has both dates and numbers: {} and {}. Write all in one way.",
                   table_.column_name(column_), excerpt(cell), cite(date ? *number_ : *date_));
  }
  table_.fail_at(row,
                 "{} in column {} is not a time. Write a date such as 2024-03-05 or 2024-03-05 "
                 "14:30, or a number.",
                 excerpt(cell), table_.column_name(column_));
}

void TimeReader::add_date(const Row& row, WrittenDate date) {
  keep(date_, row);
  std::string& order = format_.date_order;
  if (order.empty() && (std::isnan(date.day_first) || std::isnan(date.month_first))) {
    order = std::isnan(date.month_first) ? kDayFirst : kMonthFirst;
    keep(shows_order_, row);
    if (order == kMonthFirst && doubtful_) times_.swap(month_first_);
    month_first_ = Array<double>();
  }
  if (order.empty()) {
    if (!doubtful_ && date.day_first != date.month_first) {
      keep(doubtful_, row);
      month_first_ = times_;
    }
    times_.push_back(date.day_first);
    if (doubtful_) month_first_.push_back(date.month_first);
    return;
  }
  times_.push_back(order == kDayFirst ? date.day_first : date.month_first);
  if (!std::isnan(times_.back())) return;
  const std::string_view other = order == kDayFirst ? kMonthFirst : kDayFirst;
  if (order_given_) {
    table_.fail_at(row, "{} can only be {}, but --date-order is {}.", excerpt(row[column_]), other,
                   order);
  }
  table_.fail_at(row, "{} can only be {}, but {} can only be {}. Write all dates in one order.",
                 excerpt(row[column_]), other, cite(*shows_order_), order);
}

void TimeReader::settle_order() {
  std::string& order = format_.date_order;
  if (!doubtful_ || !order.empty()) return;
  if (known_) order = known_->format.date_order;
  if (order.empty()) {
    fail(
        "{}: the dates of column {}, such as {}, could be day-first or month-first. Give "
        "--date-order day-first or --date-order month-first.",
        table_.name, table_.column_name(column_), cite(*doubtful_));
  }
  if (order == kMonthFirst) times_.swap(month_first_);
  month_first_ = Array<double>();
}

bool TimeReader::unpack_dates() {
  const auto is_packed = [](double number) { return packed_date(number).has_value(); };
  if (2 * std::ranges::count_if(times_, is_packed) <= std::ssize(times_)) return false;
  for (Index i = 0; i < std::ssize(times_); ++i) {
    if (const auto time = packed_date(times_[i])) {
      times_[i] = *time;
      continue;
    }
    table_.scan([&, at = Index{0}](const Row& row) mutable {
      if (at++ < i) return;
      table_.fail_at(row,
                     "{} is no date, though most of column {} are, as 20240305 is. Correct it.",
                     excerpt(row[column_]), table_.column_name(column_));
    });
  }
  format_.calendar = true;
  return true;
}

void TimeReader::convert_unix_times() {
  std::array<Index, kUnixUnits.size()> counts = {};
  Index fitting = 0;
  for (double number : times_) {
    const auto unit = unix_unit(number);
    if (!unit) continue;
    ++counts[*unit];
    ++fitting;
  }
  const std::size_t usual = std::ranges::max_element(counts) - counts.begin();
  const bool all_fit = fitting == std::ssize(times_);
  if (!all_fit && 2 * counts[usual] <= std::ssize(times_)) return convert_as_known();
  for (double& time : times_)
    time = unix_seconds(time, kUnixUnits[all_fit ? *unix_unit(time) : usual]);
  format_ = {.calendar = true, .unit = std::string(kUnixUnits[usual].name)};
  if (all_fit && counts[usual] < fitting) {
    table_.warn(fmt::format("column {} is in Unix {}, but for {} whose size shows another unit",
                            table_.column_name(column_), format_.unit,
                            counted(fitting - counts[usual], "time")));
  }
}

/// Numbers too small or large to show their unit have a model's, unless they precede its times.
void TimeReader::convert_as_known() {
  if (!known_) return;
  const auto unit = std::ranges::find(kUnixUnits, known_->format.unit, &UnixUnit::name);
  if (unit == kUnixUnits.end() || unix_seconds(std::ranges::min(times_), *unit) < known_->first)
    return;
  for (double& time : times_) time = unix_seconds(time, *unit);
  format_ = known_->format;
}

void TimeReader::require_known_kind() const {
  if (!known_ || known_->format.calendar == format_.calendar) return;
  fail("{}: the times are {}, such as {}, but the model's are {} from {} to {}. Write them alike.",
       table_.name, describe_time_format(format_), cite(date_ ? *date_ : *number_),
       known_->format.calendar ? "dates" : "plain numbers",
       time_text(known_->format, known_->first), time_text(known_->format, known_->last));
}

Array<double> TimeReader::finish() {
  if (times_.empty()) return {};
  // A model's plain numbers may grow into the range of Unix times, but not by a leap.
  const bool count_on = known_ && !known_->format.calendar &&
                        std::ranges::min(times_) <= 100 * std::abs(known_->last);
  if (date_) {
    format_.calendar = true;
    settle_order();
  } else if (!count_on && !unpack_dates()) {
    convert_unix_times();
  }
  require_known_kind();
  table_.record(fmt::format("times from column {}, as {}", table_.column_name(column_),
                            describe_time_format(format_)));
  return std::move(times_);
}

}  // namespace graphkeel
