// How many values the columns of a whole table have, and how many of them two columns share.
#pragma once

#include <limits>
#include <unordered_set>
#include <vector>

#include "formats/table/row_source.hpp"

namespace graphkeel {

/// Keeps the values whose hashes are below a bound, which falls as they grow many. So it is exact
/// up to 4,096 values, within about 3% beyond, and the same in any order of the rows.
class ValueSketch {
 public:
  void add(std::string_view value);

  double distinct() const { return shared_with(*this); }
  double shared_with(const ValueSketch& other) const;

 private:
  std::unordered_set<std::uint64_t> hashes_;
  std::uint64_t bound_ = std::numeric_limits<std::uint64_t>::max();
};

struct ColumnSurvey {
  Index rows = 0;
  std::vector<ValueSketch> values;  // a column each; empty unless it was asked for
};

ColumnSurvey survey_columns(const RowSource& table, std::span<const Index> columns);

}  // namespace graphkeel
