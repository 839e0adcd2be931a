#include "ingest/graph/links/column_survey.hpp"

#include <algorithm>

#include "formats/table/numbers.hpp"

namespace graphkeel {

void ValueSketch::add(std::string_view value) {
  constexpr std::size_t kMaxKept = 4096;
  const std::uint64_t hash = std::hash<std::string_view>()(value);
  if (hash > bound_ || is_missing_mark(value)) return;
  hashes_.insert(hash);
  while (hashes_.size() > kMaxKept) {
    bound_ /= 2;
    std::erase_if(hashes_, [&](std::uint64_t kept) { return kept > bound_; });
  }
}

double ValueSketch::shared_with(const ValueSketch& other) const {
  const auto both = std::ranges::count_if(
      hashes_, [&](std::uint64_t hash) { return other.hashes_.contains(hash); });
  return static_cast<double>(both) * 0x1p64 / static_cast<double>(std::min(bound_, other.bound_));
}

ColumnSurvey survey_columns(const RowSource& table, std::span<const Index> columns) {
  ColumnSurvey survey{.values = std::vector<ValueSketch>(std::ranges::max(columns) + 1)};
  std::string buffer;
  table.scan([&](const Row& row) {
    ++survey.rows;
    for (const Index column : columns) survey.values[column].add(row[column].spelled(buffer));
  });
  return survey;
}

}  // namespace graphkeel
