#include "ingest/schema/table_profile.hpp"

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/dates.hpp"
#include "formats/table/numbers.hpp"
#include "ingest/graph/links/link_columns.hpp"

namespace graphkeel {
namespace {

constexpr Index kMaxDistinct = 4'000'000;

void add_cell(ProfiledColumn& column, const Cell& cell) {
  if (is_missing_text(cell)) return;
  std::string buffer;
  const std::string_view text = cell.spelled(buffer);
  ++column.filled;
  if (column.values.size() < kMaxDistinct) column.values.add(text);
  if (const std::optional<double> number = plain_number(text)) {
    ++column.numbers;
    column.whole_numbers += *number == std::floor(*number) ? 1 : 0;
    column.least = std::min(column.least, *number);
    column.most = std::max(column.most, *number);
  } else if (looks_numeric(text)) {
    ++column.numbers;
  } else if (column.dates + 1 == column.filled && written_date(text)) {
    ++column.dates;
  } else {
    column.phrases += text.find(' ') != std::string_view::npos ? 1 : 0;
    const bool barred = text.find_first_of("|;") != std::string_view::npos;
    column.lists += barred || (text.starts_with('[') && text.ends_with(']')) ? 1 : 0;
  }
}

}  // namespace

std::string ProfiledColumn::stem() const { return join(words, "_"); }

bool ProfiledColumn::is_time() const {
  return filled > 0 && (dates == filled || (all_numbers() && names_a_time(name)));
}

double ProfiledColumn::share_among(const Names& ids) const {
  constexpr Id kLookups = 5000;
  double found = 0;
  double asked = 0;
  for (Id k = 0; k < values.size(); k += values.size() / kLookups + 1, ++asked)
    found += ids.find(values[k]) != kNone ? 1 : 0;
  return found / std::max(asked, 1.0);
}

TableProfile::TableProfile(const RowSource& table, std::string path)
    : file(std::move(path)), relation(likely_relation_column(table)) {
  const std::string base = std::filesystem::path(file).filename();
  words = words_of_name(base.substr(0, base.find('.', 1)));
  for (const Index place : table.filled_columns()) {
    if (is_index_column(table, place) && place == 0 && table.width > 2) continue;
    ProfiledColumn& column = columns.emplace_back(ProfiledColumn{table.title(place), place});
    column.words = words_of_name(column.name);
    column.says_id = drop_id_words(column.words);
  }
  table.scan([&](const Row& row) {
    ++rows;
    for (ProfiledColumn& column : columns) add_cell(column, row[column.place]);
  });
}

bool TableProfile::is_unique(const ProfiledColumn& column) const {
  return column.may_hold_ids() &&
         Index{100} * column.values.size() >= 97 * std::min(rows, kMaxDistinct);
}

}  // namespace graphkeel
