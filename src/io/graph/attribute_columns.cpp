#include "io/graph/attribute_columns.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace graphkeel {

void ColumnProfile::add_number(float value) {
  if (std::isnan(value)) {
    ++missing;
    return;
  }
  ++numbers;
  if (value == 0) return;
  ++nonzero;
  ones += value == 1 ? 1 : 0;
  negative = negative || value < 0;
  fractional = fractional || value != std::trunc(value);
  if (value > 0) least_positive = std::min(least_positive, value);
}

void ColumnProfile::add_text(std::string_view text, Index line) {
  if (texts++ > 0) return;
  first_text = text;
  first_text_line = line;
}

ColumnUse ColumnProfile::use_of_numbers(Index described, Index columns) const {
  if (negative) return ColumnUse::numeric;
  const bool flags_or_counts = !fractional && 3 * ones >= nonzero;
  const bool mostly_zero = 2 * nonzero <= described;
  // Among a few columns, large values that most nodes lack are measurements with gaps.
  const bool gaps = columns < 100 && least_positive > 10;
  return flags_or_counts || (mostly_zero && !gaps) ? ColumnUse::presence : ColumnUse::numeric;
}

std::vector<Id> vector_columns(const Names& names, std::span<const ColumnUse> uses,
                               std::span<const ColumnProfile> profiles, Index nodes) {
  constexpr std::size_t kMinWidth = 100;
  std::map<std::string, std::vector<Id>> families;
  for (Id column = 0; column < names.size(); ++column) {
    if (uses[column] != ColumnUse::numeric || 4 * profiles[column].numbers < nodes) continue;
    std::string stem(names[column]);
    std::erase_if(stem, [](char letter) { return letter >= '0' && letter <= '9'; });
    families[stem].push_back(column);
  }
  std::vector<Id> columns;
  for (const auto& [stem, family] : families) {
    if (family.size() >= kMinWidth) columns.insert(columns.end(), family.begin(), family.end());
  }
  return columns;
}

std::vector<std::string_view> list_items(std::string_view cell) {
  const bool bracketed = cell.starts_with('[') && cell.ends_with(']');
  if (bracketed) cell = cell.substr(1, cell.size() - 2);
  const char mark = cell.find('|') != std::string_view::npos   ? '|'
                    : cell.find(';') != std::string_view::npos ? ';'
                                                               : ',';
  const std::string_view padding = bracketed ? " '\"" : " ";
  std::vector<std::string_view> items;
  for (std::size_t first = 0; first < cell.size();) {
    const std::size_t end = std::min(cell.find(mark, first), cell.size());
    const std::string_view item = cell.substr(first, end - first);
    if (const std::size_t start = item.find_first_not_of(padding); start != std::string_view::npos)
      items.push_back(item.substr(start, item.find_last_not_of(padding) + 1 - start));
    first = end + 1;
  }
  return items;
}

}  // namespace graphkeel
