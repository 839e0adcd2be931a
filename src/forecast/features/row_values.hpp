// The columns of a table's rows as a few numbers.
#pragma once

#include "forecast/features/database.hpp"

namespace graphkeel {

/// A measurement, a date, a flag for a category or a word, or a flag for a negative measurement.
struct ValueSpec {
  enum class Kind : std::uint8_t { number, flag, date, negative };  // saved in model files

  bool is_flag() const { return kind == Kind::flag || kind == Kind::negative; }

  std::string name;  ///< of its attribute
  Kind kind = Kind::number;
};

struct ValueLimits {
  Index numbers;
  Index flags;  ///< in all
  Index flags_per_column = 8;
  bool with_signs = false;  ///< a measurement that has both signs also gives a flag
};

/// For a row's own columns.
constexpr ValueLimits kOwnValueLimits = {.numbers = 400, .flags = 64};

/// The numbers that vary and the commonest flags, among the rows that were known before `end`. With
/// `without_outcomes`, the columns that a question about the row itself may not read are left out.
std::vector<ValueSpec> choose_values(const DataTable& table, double end, ValueLimits limits,
                                     bool without_outcomes = false);

/// Whether an attribute is of one of the table's `outcomes`.
bool is_outcome(const DataTable& table, Id attribute);

class RowValues {
 public:
  /// Throws InputError if the table lacks a measurement. A flag that it lacks is 0.
  RowValues(const DataTable& table, std::span<const ValueSpec> values);

  Index width() const { return std::ssize(blank_); }
  /// NaN where a number is unknown. A date is written as the days from it until `time`.
  void write(Id row, double time, float* out) const;
  /// Starts to bring these rows into the cache.
  void prefetch(std::span<const Id> rows) const;

 private:
  const DataTable& table_;
  Array<Id> place_;  // of each attribute
  Array<float> blank_;
  Array<Id> dates_;
  Array<Pair> signs_;  // the place of a measurement, and of its flag
};

}  // namespace graphkeel
