#include "ingest/graph/links/time_columns.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/numbers.hpp"
#include "formats/table/time_reader.hpp"

namespace graphkeel {
namespace {

bool holds_clocks(const RowSource& table, Index column) {
  return !table.sample.empty() && std::ranges::all_of(table.sample, [&](const Line& line) {
    return line[column].find(':') <= 2 && written_date("2000-01-01 " + line[column]);
  });
}

bool names_an_update(std::string_view name) {
  static const Line kWords = split_list(
      "update, updated, modified, loaded, load, imported, import, ingested, synced, sync, etl, "
      "lastupdate");
  const Line words = words_of_name(name);
  return std::ranges::find_first_of(words, kWords) != words.end();
}

bool names_a_deadline(std::string_view name) {
  static const Line kWords = split_list(
      "due, limit, deadline, expected, estimated, required, promised, until, expiry, expire, "
      "expiration");
  const Line words = words_of_name(name);
  return std::ranges::find_first_of(words, kWords) != words.end();
}

}  // namespace

bool is_time_key(const RowSource& table, Index column) {
  const Line words = stem_words(table.title(column));
  if (words.empty() || !says_id(table.title(column))) return false;
  const auto is_year = [&](const Line& line) {
    return line[column].size() == 4 && is_digits(line[column]) && line[column][0] < '3';
  };
  return words.back() == "year" ? std::ranges::all_of(table.sample, is_year)
                                : is_among(words.back(), split_list("date, day, time")) &&
                                      holds_calendar_numbers(table.sample, column);
}

std::vector<TimeColumn> time_columns(const RowSource& table) {
  const Array<Index> filled = table.filled_columns();
  const bool maybe_header =
      table.header.empty() && table.header_in_doubt && table.sample.size() > 1;
  const auto rows = std::span(table.sample).subspan(maybe_header ? 1 : 0);
  std::vector<TimeColumn> found;
  for (const Index column : filled) {
    const std::string name = table.title(column);
    const bool named = names_a_time(name) || is_time_key(table, column);
    const bool is_other = means(name, Meaning::source) || means(name, Meaning::target) ||
                          means(name, Meaning::weight);
    const bool may_be_unix = named || (filled.size() > 2 && column > filled[1] && !says_id(name));
    const bool is_calendar =
        holds_dates(rows, column) || (may_be_unix && holds_calendar_numbers(rows, column));
    if (!is_other && (named || is_calendar) && !holds_clocks(table, column))
      found.push_back({column, is_calendar, named, names_an_update(name), names_a_deadline(name)});
  }
  std::ranges::stable_sort(found, {}, [&](const TimeColumn& each) {
    const bool is_sure = each.is_calendar && (each.is_named || holds_dates(rows, each.column));
    return std::tuple(each.is_deadline, each.is_update, !is_sure, !each.is_named);
  });
  return found;
}

Array<Index> finer_columns(const RowSource& table, Index column) {
  const auto called = [&](const std::string& unit) -> std::optional<Index> {
    for (const Index other : table.filled_columns()) {
      const Line words = words_of_name(table.title(other));
      const auto is_small = [&](const Line& line) {
        return is_digits(line[other]) && line[other].size() <= 2;
      };
      if (!words.empty() && words.back() == unit && !is_plural(table.title(other)) &&
          std::ranges::all_of(table.sample, is_small))
        return other;
    }
    return {};
  };
  const auto is_day = [&](const Line& line) {
    return line[column].find(':') == std::string::npos && written_date(line[column]);
  };
  Array<Index> finer;
  if (is_among("year", words_of_name(table.title(column))) && called("month") && called("day")) {
    finer = {*called("month"), *called("day")};
  } else if (!std::ranges::all_of(table.sample, is_day)) {
    return {};
  }
  for (const Index other : table.filled_columns()) {
    const std::string name = table.title(other);
    // A duration looks the same, so it must be called a time or have no name.
    if ((name.empty() || names_a_time(name) || is_among("hour", words_of_name(name))) &&
        holds_clocks(table, other)) {
      finer.push_back(other);
      return finer;
    }
  }
  for (const char* unit : {"hour", "minute", "second"}) {
    const std::optional<Index> found = called(unit);
    if (!found) break;
    finer.push_back(*found);
  }
  return finer;
}

std::string time_option(const RowSource& table, Index column) {
  std::string option = column_option(table, column);
  for (const Index finer : finer_columns(table, column))
    option += "," + column_option(table, finer);
  return option;
}

}  // namespace graphkeel
