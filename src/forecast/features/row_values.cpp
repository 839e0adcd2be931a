#include "forecast/features/row_values.hpp"

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "core/tokenizer.hpp"
#include "formats/table/row_source.hpp"
#include "ingest/graph/outcome_columns.hpp"

namespace graphkeel {

// A column of vectors gives the attributes `name0`, `name1` and so on.
bool is_outcome(const DataTable& table, Id attribute) {
  const std::string column = lower_case(source_column_of(table.columns, attribute));
  const std::string name = lower_case(table.columns.names[attribute]);
  return std::ranges::any_of(all_ids(table.outcomes.size()), [&](Id k) {
    const std::string outcome = lower_case(table.outcomes[k]);
    return column == outcome || name.starts_with(outcome + kCategoryMark) ||
           (table.columns.dense.has(attribute) && name.starts_with(outcome));
  });
}

std::vector<ValueSpec> choose_values(const DataTable& table, double end, ValueLimits limits,
                                     bool without_outcomes) {
  const Attributes& columns = table.columns;
  Array<Index> counts(columns.count());
  Array<Index> negatives(columns.count());
  Array<float> first(columns.count());
  Array<std::uint8_t> varies(columns.count());
  Array<std::uint8_t> is_own;
  for (Id j = 0; j < columns.count(); ++j) is_own.push_back(table.own_name(j).empty() ? 0 : 1);
  Index rows = 0;  // with a value
  for (Id row = 0; row < table.rows && columns.count() > 0; ++row) {
    if (table.time(row) >= end) continue;
    int has_value = 0;
    columns.for_entries(row, [&](Id attribute, float value) {
      has_value |= is_own[attribute];
      if (counts[attribute]++ == 0) first[attribute] = value;
      negatives[attribute] += value < 0 ? 1 : 0;
      varies[attribute] |= value != first[attribute] ? 1 : 0;
    });
    rows += has_value;
  }
  Array<Id> order = all_ids(columns.count());
  std::erase_if(order, [&](Id j) {
    return is_own[j] == 0 || counts[j] < 2 || columns.is_piece(j) ||
           (counts[j] == rows && varies[j] == 0 && columns.is_numeric(j)) ||
           (without_outcomes && is_outcome(table, j));
  });
  std::ranges::stable_sort(order, std::greater(), [&](Id j) { return counts[j]; });

  std::vector<ValueSpec> values;
  std::map<std::string_view, Line> taken;  // each column's flags
  for (const Id j : order) {
    const std::string name(columns.names[j]);
    if (columns.is_numeric(j)) {
      const bool is_date = table.dates.find(name) != kNone;
      if (limits.numbers-- <= 0) continue;
      values.push_back({name, is_date ? ValueSpec::Kind::date : ValueSpec::Kind::number});
      if (limits.with_signs && !is_date && negatives[j] > 1 && negatives[j] < counts[j] &&
          limits.flags-- > 0)
        values.push_back({name, ValueSpec::Kind::negative});
      continue;
    }
    Line& flags = taken[source_column_of(columns, j)];
    const Id commonest = flags.empty() ? kNone : columns.names.find(flags[0]);
    flags.push_back(name);
    // Of a column with two values, the rarer says it all.
    if (flags.size() == 2 && counts[commonest] + counts[j] == rows && !columns.is_text(j)) {
      std::erase_if(values, [&](const ValueSpec& value) { return value.name == flags[0]; });
      ++limits.flags;
    }
    if (std::ssize(flags) <= limits.flags_per_column && limits.flags-- > 0)
      values.push_back({name, ValueSpec::Kind::flag});
  }
  return values;
}

RowValues::RowValues(const DataTable& table, std::span<const ValueSpec> values)
    : table_(table), place_(table.columns.count(), kNone) {
  for (const ValueSpec& value : values) {
    const Id attribute = table.columns.names.find(value.name);
    const bool is_flag = value.kind == ValueSpec::Kind::flag;
    if (attribute == kNone && !is_flag)
      fail("The model reads the column {} of {}, which is missing or holds no numbers.",
           excerpt(value.name), excerpt(table.name));
    if (value.kind == ValueSpec::Kind::negative) {
      if (place_[attribute] != kNone)
        signs_.push_back({place_[attribute], static_cast<Id>(width())});
      blank_.push_back(NAN);
      continue;
    }
    if (attribute != kNone) place_[attribute] = static_cast<Id>(width());
    if (value.kind == ValueSpec::Kind::date) dates_.push_back(static_cast<Id>(width()));
    blank_.push_back(is_flag ? 0 : NAN);
  }
}

void RowValues::write(Id row, double time, float* out) const {
  if (blank_.empty()) return;
  std::ranges::copy(blank_, out);
  table_.columns.for_entries(row, [&](Id attribute, float value) {
    if (place_[attribute] != kNone) out[place_[attribute]] = value;
  });
  for (const auto [number, flag] : signs_)
    out[flag] = std::isnan(out[number]) ? NAN : out[number] < 0 ? 1 : 0;
  for (const Id k : dates_) out[k] = static_cast<float>(time / 86'400 - out[k]);
}

void RowValues::prefetch(std::span<const Id> rows) const {
  if (blank_.empty()) return;
  const Csr& cells = *table_.columns.values;
  for (const Id row : rows) {
    __builtin_prefetch(cells.columns.data() + cells.offsets[row]);
    __builtin_prefetch(cells.values.data() + cells.offsets[row]);
  }
}

}  // namespace graphkeel
