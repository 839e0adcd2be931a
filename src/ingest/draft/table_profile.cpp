#include "ingest/draft/table_profile.hpp"

#include <algorithm>
#include <filesystem>

#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/dates.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/numbers.hpp"
#include "formats/table/table_views.hpp"
#include "ingest/graph/links/link_columns.hpp"
#include "ingest/graph/links/time_columns.hpp"

namespace graphkeel {
namespace {

constexpr Index kMaxDistinct = 4'000'000;

void add_cell(ProfiledColumn& column, const Cell& cell, std::string& buffer) {
  if (is_missing_text(cell)) return;
  ++column.filled;
  const double number =
      cell.text.empty() ? cell.number : plain_number(cell.text).value_or(kMissing);
  std::string_view text = cell.text;
  if (!std::isnan(number)) {
    ++column.numbers;
    column.least = std::min(column.least, number);
    if (number != std::floor(number)) return;
    ++column.whole_numbers;
    text = cell.spelled(buffer);
    if (text.ends_with(".0")) text.remove_suffix(2);  // as pandas writes a key with gaps
  } else if (looks_numeric(text)) {
    ++column.numbers;
  } else if (column.dates + 1 == column.filled && written_date(text)) {
    ++column.dates;
  } else {
    if (column.first_text.empty()) column.first_text = text;
    column.phrases += text.find(' ') != std::string_view::npos ? 1 : 0;
    const bool barred = text.find_first_of("|;") != std::string_view::npos;
    column.lists += barred || (text.starts_with('[') && text.ends_with(']')) ? 1 : 0;
  }
  if (column.values.size() < kMaxDistinct) column.values.add(text);
}

/// "title.crew" for data/title.crew.tsv.gz.
std::string without_extensions(const std::filesystem::path& file) {
  const std::string last = lower_case(file.extension().string());
  const bool is_packed = last == ".zip" || is_compression_extension(last);
  return (is_packed ? file.stem() : file).stem();
}

}  // namespace

std::string ProfiledColumn::stem() const { return join(words, "_"); }

std::string ProfiledColumn::title() const {
  return name.empty() ? fmt::format("column {}", place + 1) : excerpt(name);
}

bool ProfiledColumn::is_time() const {
  return filled > 0 && (dates == filled || is_time_key || (all_numbers() && names_a_time(name)));
}

Containment ProfiledColumn::among(const Names& ids) const {
  constexpr Id kLookups = 1000;
  constexpr double kChanceOfText = 0.02;
  double asked = 0;
  double found = 0;
  double neighbours = 0;
  for (Id k = 0; k < values.size() && (found > 0 || asked < 50);
       k += values.size() / kLookups + 1, ++asked) {
    found += ids.find(values[k]) != kNone ? 1 : 0;
    const double number = all_whole() ? plain_number(values[k]).value_or(0) : 0;
    std::string buffer;
    for (const double beside : {number - 1, number + 1})
      neighbours += all_whole() && std::abs(number) < 0x1p53 &&
                            ids.find(Cell{{}, beside}.spelled(buffer)) != kNone
                        ? 1
                        : 0;
  }
  if (found == 0) return {};
  const double share = found / asked;
  // The least and the largest id each lack a neighbour.
  const double chance =
      all_whole() ? std::min(1.0, (neighbours + 2) / (2 * asked + 1)) : kChanceOfText;
  const double missed =
      share < 1 && chance < 1 ? (asked - found) * std::log((1 - share) / (1 - chance)) : 0;
  return {share, share * values.size() / ids.size(),
          share > chance ? found * std::log(share / chance) + missed : 0};
}

TableProfile::TableProfile(RowSource table_rows, std::string path, std::string part)
    : source(std::move(table_rows)),
      file(std::move(path)),
      table(std::move(part)),
      relation(likely_relation_column(source)) {
  title = table.empty() ? without_extensions(file) : table;
  words = words_of_name(title);
  Array<Index> places = source.filled_columns();
  if (source.width > 2 && is_index_column(source, 0)) std::erase(places, 0);
  add_columns(places);
  for (ProfiledColumn& column : columns) {
    column.shares_name = std::ranges::count(source.header, column.name) > 1;
    column.is_time_key = is_time_key(source, column.place) &&
                         !(&column == &columns.front() && uniqueness(column) >= 1);
  }
}

void TableProfile::add_columns(std::span<const Index> places) {
  std::vector<ProfiledColumn*> added;
  for (const Index place : places) {
    ProfiledColumn& column = columns.emplace_back(ProfiledColumn{source.title(place), place});
    column.words = words_of_name(column.name);
    column.says_id = drop_id_words(column.words);
    if (column.says_id && column.stem() == "row") column.words = {};
    added.push_back(&column);
  }
  rows = 0;
  std::string buffer;
  source.scan([&](const Row& row) {
    ++rows;
    for (ProfiledColumn* column : added) add_cell(*column, row[column->place], buffer);
  });
}

const ProfiledColumn* TableProfile::find(const std::string& name) const {
  const auto found = std::ranges::find(columns, column_called(source, name).value_or(kNone),
                                       &ProfiledColumn::place);
  return found == columns.end() ? nullptr : &*found;
}

const ProfiledColumn* TableProfile::find_or_join(const std::string& name) {
  const Array<Index> parts = parts_of_name(source, name);
  if (parts.empty()) return find(name);
  for (ProfiledColumn& column : columns)
    column.in_key |= std::ranges::count(parts, column.place) > 0;
  add_joined_column(source, name, Joining::key);
  add_columns(std::array{source.width - 1});
  columns.back().words = {};
  columns.back().says_id = true;
  return &columns.back();
}

double TableProfile::uniqueness(const ProfiledColumn& column) const {
  return column.may_hold_ids()
             ? column.values.size() / static_cast<double>(std::min(rows, kMaxDistinct))
             : 0;
}

bool TableProfile::copies(const ProfiledColumn& column, const ProfiledColumn& original) const {
  Index equal = 0;
  std::array<std::string, 2> buffers;
  source.scan([&](const Row& row) {
    const std::string_view value = row[column.place].spelled(buffers[0]);
    equal += value == row[original.place].spelled(buffers[1]) ? 1 : 0;
  });
  return 2 * equal > column.filled;
}

}  // namespace graphkeel
