#include "formats/table/dates.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <utility>

#include "formats/table/numbers.hpp"
#include "formats/table/row_source.hpp"

namespace graphkeel {
namespace {

constexpr Index kSecondsADay = 86'400;
constexpr Index kMicrosASecond = 1'000'000;

constexpr std::array<std::string_view, 12> kMonthNames = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdayNames = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};

/// Those of RFC 2822 and of Europe, with their hours ahead of UTC.
constexpr std::pair<std::string_view, int> kZoneNames[] = {
    {"z", 0},    {"utc", 0},  {"gmt", 0},  {"ut", 0},   {"est", -5}, {"edt", -4}, {"cst", -6},
    {"cdt", -5}, {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7}, {"cet", 1},  {"cest", 2},
    {"bst", 1},  {"wet", 0},  {"west", 1}, {"eet", 2},  {"eest", 3}};

bool is_figure(char c) { return c >= '0' && c <= '9'; }
bool is_ascii_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

/// Whether `word`, in any case, is `name` or at least three letters of its start.
bool shortens(std::string_view word, std::string_view name) {
  return word.size() >= std::min<std::size_t>(3, name.size()) &&
         std::ranges::equal(word, name.substr(0, word.size()), {}, [](char c) { return c | 0x20; });
}

/// NaN if there is no such day.
double instant(Index year, Index month, Index day, Index micros) {
  if (month > 12 || day > 31) return kMissing;
  const auto civil =
      std::chrono::year(static_cast<int>(year)) / static_cast<int>(month) / static_cast<int>(day);
  if (!civil.ok()) return kMissing;
  const Index days = std::chrono::sys_days(civil).time_since_epoch().count();
  return static_cast<double>(days * kSecondsADay * kMicrosASecond + micros) / kMicrosASecond;
}

/// Gathers the numbers of the date, the name of the month and the clock, in whatever order.
class DateScanner {
 public:
  DateScanner(std::string_view text, bool is_time) : rest_(text), is_time_(is_time) {}

  std::optional<WrittenDate> scan() {
    if (!is_figure(next()) && !is_ascii_letter(next())) return {};
    if (!read_day_of_year()) return {};
    while (!rest_.empty()) {
      if (is_figure(next())) {
        if (!read_number()) return {};
      } else if (is_ascii_letter(next())) {
        if (!read_word()) return {};
      } else if (has_clock_ && ((next() == '(' && rest_.ends_with(')')) ||
                                (has_offset_ && next() == '[' && rest_.ends_with(']')))) {
        break;  // a zone's name after its offset
      } else if (!skip("-/.,:") && !skip_blanks()) {
        return {};
      }
    }
    const WrittenDate both = readings();
    if (std::isnan(both.day_first) && std::isnan(both.month_first)) return {};
    return both;
  }

 private:
  struct Figures {
    Index value = 0;
    int count = 0;
  };

  char next(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }

  bool skip(std::string_view marks) {
    if (std::ranges::find(marks, next()) == marks.end()) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool skip_blanks() {
    const std::size_t before = rest_.size();
    while (skip(" ")) continue;
    for (std::string_view blank : {"\u00A0", "\u202F"}) {
      if (rest_.starts_with(blank)) rest_.remove_prefix(blank.size());
    }
    return rest_.size() < before;
  }

  /// Skips one of the marks if a figure follows it.
  bool skip_before_figure(std::string_view marks) { return is_figure(next(1)) && skip(marks); }

  Figures take_figures(int most) {
    Figures figures;
    for (; figures.count < most && is_figure(next()); ++figures.count) {
      figures.value = 10 * figures.value + (next() - '0');
      rest_.remove_prefix(1);
    }
    return figures;
  }

  std::string_view next_word() const {
    return {rest_.begin(), std::ranges::find_if_not(rest_, is_ascii_letter)};
  }

  /// ISO's 2024-W10-2 and 2024-065, if the text starts so. False if there is no such day.
  bool read_day_of_year() {
    const bool by_week = next(5) == 'W';
    const std::size_t length = by_week && next(8) == '-' ? 10 : 8;
    // 2024-065 could as well be the number of an invoice.
    if (next(4) != '-' || rest_.size() < length ||
        !(by_week || is_time_ || rest_.size() > length) || !is_digits(rest_.substr(0, 4)) ||
        !is_digits(rest_.substr(by_week ? 6 : 5, by_week ? 2 : 3)) ||
        (rest_.size() > length && next(length) != 'T' && next(length) != ' '))
      return true;
    namespace chrono = std::chrono;
    const chrono::year year(static_cast<int>(take_figures(4).value));
    rest_.remove_prefix(by_week ? 2 : 1);
    const Index number = take_figures(3).value;
    chrono::sys_days day = chrono::sys_days(year / 1 / 1) + chrono::days(number - 1);
    chrono::sys_days in_year = day;
    if (by_week) {  // The first holds 4 January, and a week is in the year of its Thursday.
      const chrono::sys_days fourth = year / 1 / 4;
      in_year = fourth + chrono::days(7 * number - 3 - chrono::weekday(fourth).iso_encoding());
      const Index weekday = skip("-") ? take_figures(1).value : 1;
      if (weekday < 1 || weekday > 7) return false;
      day = in_year + chrono::days(weekday - 4);
    }
    const chrono::year_month_day date = day;
    numbers_ = {{{static_cast<int>(date.year()), 4},
                 {static_cast<unsigned>(date.month()), 2},
                 {static_cast<unsigned>(date.day()), 2}}};
    count_ = 3;
    return chrono::year_month_day(in_year).year() == year;
  }

  bool read_number() {
    const bool has_date = count_ + (month_ > 0 ? 1 : 0) == 3;
    if (has_date || next(1) == ':' || (is_figure(next(1)) && next(2) == ':')) return read_clock();
    const Figures figures = take_figures(8);
    if (figures.count == 8 && count_ == 0 && month_ == 0) {
      numbers_ = {
          {{figures.value / 10'000, 4}, {figures.value / 100 % 100, 2}, {figures.value % 100, 2}}};
      count_ = 3;
      return !is_figure(next());
    }
    numbers_.at(count_++) = figures;
    return figures.count <= 2 || figures.count == 4;
  }

  bool read_word() {
    const std::string_view word = next_word();
    rest_.remove_prefix(word.size());
    const auto is_meant = [&](std::string_view name) { return shortens(word, name); };
    constexpr std::string_view kFillers[] = {"t", "at", "of", "st", "nd", "rd", "th"};
    if (std::ranges::any_of(kFillers, is_meant)) return true;
    const auto month = std::ranges::find_if(kMonthNames, is_meant);
    if (month == kMonthNames.end()) return std::ranges::any_of(kWeekdayNames, is_meant);
    if (month_ > 0 || count_ == 3) return false;
    month_ = month - kMonthNames.begin() + 1;
    return true;
  }

  /// 14:30, 14.30.05, 143005 or 2 pm, and then the zone.
  bool read_clock() {
    if (std::exchange(has_clock_, true)) return false;
    Index hour = take_figures(2).value;
    std::array<Index, 2> smaller = {};  // the minute and the second
    Index micros = 0;
    int parts = 0;
    while (parts < 2 && (is_figure(next()) || skip_before_figure(":."))) {
      smaller.at(parts++) = take_figures(2).value;
    }
    if (parts == 2 && skip_before_figure(".,")) {
      const Figures fraction = take_figures(7);
      Index tenths = fraction.value;  // of a microsecond
      for (int i = fraction.count; i < 7; ++i) tenths *= 10;
      micros = (tenths + 5) / 10;
      while (is_figure(next())) rest_.remove_prefix(1);
    }
    if (is_figure(next())) return false;
    skip_blanks();
    if (const auto afternoon = take_half_of_day()) {
      if (hour > 12) return false;
      hour = hour % 12 + (*afternoon ? 12 : 0);
    }
    const Index seconds = 3600 * hour + 60 * smaller[0] + smaller[1];
    if (smaller[0] > 59 || smaller[1] > 60 || seconds > kSecondsADay) return false;
    const auto ahead = take_zone();
    micros_ = (seconds - ahead.value_or(0)) * kMicrosASecond + micros;
    return ahead.has_value();
  }

  /// Whether it is PM, if AM or PM is next.
  std::optional<bool> take_half_of_day() {
    const int letter = next() | 0x20;
    const std::size_t m = next(1) == '.' ? 2 : 1;
    if ((letter != 'a' && letter != 'p') || (next(m) | 0x20) != 'm') return {};
    rest_.remove_prefix(m + 1);
    skip(".");
    skip_blanks();
    return letter == 'p';
  }

  std::optional<int> take_zone_name() {
    const std::string_view word = next_word();
    for (const auto& [name, hours] : kZoneNames) {
      if (word.size() != name.size() || !shortens(word, name)) continue;
      rest_.remove_prefix(word.size());
      return hours;
    }
    return {};
  }

  /// The seconds ahead of UTC, which are 0 without a zone. Nothing for a wrong offset.
  std::optional<Index> take_zone() {
    if (rest_.empty()) return 0;
    const std::optional<int> name = take_zone_name();
    const Index named = name.value_or(0);
    has_offset_ = name || next() == '+' || next() == '-';
    const Index sign = next() == '-' ? -1 : 1;
    if (!skip_before_figure("+-")) return 3600 * named;
    const Index hours = take_figures(2).value;
    skip_before_figure(":");
    const Index minutes = take_figures(2).value;
    const Index seconds = skip_before_figure(":") ? take_figures(2).value : 0;
    if (hours > 18 || minutes > 59 || is_figure(next())) return {};
    if (skip_blanks()) take_zone_name();
    return sign * (3600 * hours + 60 * minutes + seconds);
  }

  double reading(Figures year, Index month, Figures day) const {
    if (year.count == 1 || day.count > 2) return kMissing;
    const Index century = year.value < 69 ? 2000 : 1900;  // as POSIX has it
    return instant(year.value + (year.count == 2 ? century : 0), month, day.value, micros_);
  }

  WrittenDate readings() const {
    const auto [a, b, c] = numbers_;
    constexpr Figures kFirstDay = {1, 1};
    double time = kMissing;
    if (month_ > 0 && count_ == 2) {
      time = a.count == 4 ? reading(a, month_, b) : reading(b, month_, a);
    } else if (count_ == 3 && a.count != 4) {
      return {reading(c, b.value, a), reading(c, a.value, b)};
    } else if (count_ == 3) {
      time = reading(a, b.value, c);
    } else if (!has_clock_ && a.count == 4) {
      time = reading(a, month_ > 0 ? month_ : b.value, kFirstDay);
    } else if (!has_clock_ && b.count == 4) {
      time = reading(b, a.value, kFirstDay);
    }
    return {time, time};
  }

  std::string_view rest_;
  bool is_time_;
  std::array<Figures, 3> numbers_ = {};
  int count_ = 0;    // of those
  Index month_ = 0;  // if it was named
  bool has_clock_ = false;
  bool has_offset_ = false;
  Index micros_ = 0;  // from the midnight of the date in UTC
};

}  // namespace

std::optional<WrittenDate> written_date(std::string_view text, bool is_time) {
  return DateScanner(text, is_time).scan();
}

std::optional<double> packed_date(double number) {
  for (const Index padding : {1'000'000, 10'000, 100, 1}) {
    // Ten figures from 18 on are sooner Unix seconds.
    const double earliest = padding == 10'000 ? 1900e10 : 1800e10;
    const double padded = number * static_cast<double>(padding);
    if (padded < earliest || padded >= 2200e10 || number != std::trunc(number)) continue;
    auto figures = static_cast<Index>(padded);
    std::array<Index, 5> parts = {};
    for (Index& part : parts) part = std::exchange(figures, figures / 100) % 100;
    const auto [second, minute, hour, day, month] = parts;
    const double time =
        instant(figures, month, day, (3600 * hour + 60 * minute + second) * kMicrosASecond);
    if (hour < 24 && minute < 60 && second < 60 && !std::isnan(time)) return time;
  }
  return {};
}

std::optional<std::string> date_text(double seconds) {
  if (!(seconds >= instant(0, 1, 1, 0) && seconds < instant(10'000, 1, 1, 0))) return {};
  const auto whole = static_cast<std::time_t>(std::floor(seconds));
  const std::tm parts = fmt::gmtime(whole);
  return whole % kSecondsADay == 0 ? fmt::format("{:%F}", parts) : fmt::format("{:%F %T}", parts);
}

std::optional<std::string> exact_date_text(double seconds) {
  const double whole = std::floor(seconds + 5e-7);
  const double micros = std::round((seconds - whole) * 1e6);
  std::optional<std::string> text = date_text(whole);
  if (!text || micros <= 0) return text;
  return fmt::format("{}{}.{:06.0f}", *text, text->size() > 10 ? "" : " 00:00:00", micros);
}

}  // namespace graphkeel
