#include "io/schema/table_profile.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "core/text.hpp"
#include "features/tokenizer.hpp"
#include "io/graph/link_columns.hpp"
#include "io/table/column_names.hpp"
#include "io/table/dates.hpp"
#include "io/table/numbers.hpp"

namespace graphkeel {
namespace {

constexpr Index kMaxDistinct = 4'000'000;

std::string singular(std::string word) {
  static const Line kPlainS = split_list("movies, cookies, caches");
  static const Line kLoseEs = split_list("sses, xes, ches, shes, tuses, buses, puses, ruses");
  if (word == "people") return "person";
  if (word.size() < 3 || !word.ends_with('s') || word.ends_with("ss") || word.ends_with("us") ||
      word.ends_with("is") || word == "series" || word == "species" || word == "news")
    return word;
  const auto cut = [&](std::size_t count) { return word.substr(0, word.size() - count); };
  if (std::ranges::count(kPlainS, word) > 0) return cut(1);
  if (word.ends_with("ies")) return cut(3) + "y";
  return cut(std::ranges::any_of(kLoseEs,
                                 [&](const std::string& ending) { return word.ends_with(ending); })
                 ? 2
                 : 1);
}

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
    column.lists += text.find_first_of("|;") != std::string_view::npos ||
                            (text.starts_with('[') && text.ends_with(']'))
                        ? 1
                        : 0;
  }
}

}  // namespace

Line words_of_name(std::string_view name) {
  const auto is = [&](int (*kind)(int), std::size_t at) {
    return kind(static_cast<unsigned char>(name[at])) != 0;
  };
  Line words(1);
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool letter = is(std::isalpha, at) || static_cast<unsigned char>(name[at]) >= 0x80;
    if (!letter || (at > 0 && is(std::isupper, at) && is(std::islower, at - 1)))
      words.emplace_back();
    if (letter) words.back() += name[at];
  }
  std::erase(words, "");
  for (std::string& word : words) word = singular(lower_case(word));
  return words;
}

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

TableProfile::TableProfile(const RowSource& sheet, std::string path)
    : file(std::move(path)), relation(likely_relation_column(sheet)) {
  static const Line kIdWords = split_list("id, key, uuid, guid, fk, pk, ref, idx");
  static const Line kNotIds = split_list(
      "paid, unpaid, valid, invalid, hybrid, android, liquid, solid, fluid, rapid, "
      "acid, grid, lipid, covid, void, humid, prepaid");
  const std::string base = std::filesystem::path(file).filename();
  words = words_of_name(base.substr(0, base.find('.', 1)));
  for (const Index place : sheet.filled_columns()) {
    if (is_index_column(sheet, place) && place == 0 && sheet.width > 2) continue;
    ProfiledColumn& column = columns.emplace_back(
        ProfiledColumn{sheet.header.empty() ? "" : sheet.header[place], place});
    Line& own = column.words = words_of_name(column.name);
    if (!own.empty() && own.back().size() > 4 && own.back().ends_with("id") &&
        std::ranges::count(kNotIds, own.back()) == 0) {
      own.back().resize(own.back().size() - 2);
      column.says_id = true;
    }
    column.says_id |= std::erase_if(own, [](const std::string& word) {
                        return std::ranges::count(kIdWords, word) > 0;
                      }) > 0;
  }
  sheet.scan([&](const Row& row) {
    ++rows;
    for (ProfiledColumn& column : columns) add_cell(column, row[column.place]);
  });
}

bool TableProfile::is_unique(const ProfiledColumn& column) const {
  return column.may_hold_ids() &&
         Index{100} * column.values.size() >= 97 * std::min(rows, kMaxDistinct);
}

}  // namespace graphkeel
