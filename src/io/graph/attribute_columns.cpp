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

}  // namespace graphkeel
