#include "ingest/graph/attribute_columns.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "formats/table/dates.hpp"
#include "formats/table/list_cells.hpp"

namespace graphkeel {
namespace {

std::string without_digits(std::string_view name) {
  std::string stem(name);
  std::erase_if(stem, [](char letter) { return letter >= '0' && letter <= '9'; });
  return stem;
}

}  // namespace

void ColumnProfile::add_number(float value, std::string_view text) {
  if (std::isnan(value)) {
    ++missing;
    return;
  }
  ++numbers;
  padded = padded || (text.size() > 1 && text[0] == '0' && is_digits(text));
  largest = std::max(largest, value);
  if (value == 0) return;
  ++nonzero;
  ones += value == 1 ? 1 : 0;
  negative = negative || value < 0;
  fractional = fractional || value != std::trunc(value);
  if (value > 0) least_positive = std::min(least_positive, value);
}

void ColumnProfile::add_text(std::string_view text, Index line) {
  if (const auto date = dates == texts ? written_date(text) : std::nullopt) {
    ++dates;
    day_first |= std::isnan(date->month_first);
    month_first |= std::isnan(date->day_first);
    either_order |= std::abs(date->day_first - date->month_first) > 0;
  }
  if (texts++ > 0) {
    texts_differ = texts_differ || text != first_text;
    return;
  }
  first_text = text;
  first_text_line = line;
}

ColumnUse ColumnProfile::use_of_numbers(Index described, Index columns, bool own_name) const {
  // As a number of children is: among a few columns, with its zeros written out.
  const bool a_count_of_its_own = own_name && columns < kFewColumns && largest > 1 &&
                                  (numbers > nonzero || nonzero == described);
  if (negative || a_count_of_its_own) return ColumnUse::numeric;
  const bool flags_or_counts = !fractional && 3 * ones >= nonzero;
  const bool mostly_zero = 2 * nonzero <= described;
  // Among a few columns, large values that most nodes lack are measurements with gaps.
  const bool gaps = columns < kFewColumns && least_positive > 10;
  return flags_or_counts || (mostly_zero && !gaps) ? ColumnUse::presence : ColumnUse::numeric;
}

Array<Id> vector_columns(const Names& names, std::span<const ColumnUse> uses,
                         std::span<const ColumnProfile> profiles, Index nodes) {
  constexpr std::size_t kMinWidth = 100;
  std::map<std::string, Array<Id>> families;
  for (Id column = 0; column < names.size(); ++column) {
    if (uses[column] != ColumnUse::numeric || 4 * profiles[column].numbers < nodes) continue;
    families[without_digits(names[column])].push_back(column);
  }
  Array<Id> columns;
  for (const auto& [stem, family] : families) {
    if (family.size() >= kMinWidth) columns.insert(columns.end(), family.begin(), family.end());
  }
  return columns;
}

Array<bool> own_names(const Names& columns) {
  std::map<std::string, Index> families;
  for (Id column = 0; column < columns.size(); ++column)
    ++families[without_digits(columns[column])];
  Array<bool> own;
  for (Id column = 0; column < columns.size(); ++column) {
    const std::string stem = without_digits(columns[column]);
    own.push_back(!stem.empty() && families[stem] == 1);
  }
  return own;
}

Listed lists_among(const Names& values) {
  Names items;
  Array<Index> first_place;  // of each item; kNone if it was alone
  Index mentions = 0;
  Index bracketed = 0;
  bool barred = false;
  bool moves = false;  // in "Lima, Peru" each part keeps its place
  for (Id value = 0; value < values.size(); ++value) {
    const Line own = list_items(values[value]);
    bracketed += is_bracketed(values[value]) ? 1 : 0;
    barred |= values[value].find('|') != std::string_view::npos;
    for (Index k = 0; k < std::ssize(own); ++k, ++mentions) {
      const Index place = own.size() == 1 ? kNone : k;
      const Id item = items.add(own[k]);
      if (item == std::ssize(first_place)) first_place.push_back(place);
      moves |= first_place[item] != place;
    }
  }
  if (bracketed == values.size() && mentions > 0) return Listed::yes;
  const bool recur = items.size() < mentions && (!too_many_values(items.size(), mentions) || moves);
  if (barred && recur && !too_many_values(items.size(), 3 * mentions / 2)) return Listed::yes;
  return (barred && values.size() <= 10) ||
                 (recur && moves && !too_many_values(items.size(), mentions))
             ? Listed::maybe
             : Listed::no;
}

}  // namespace graphkeel
