#include "labels/features/own_columns.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "learn/statistics/truncated_svd.hpp"

namespace graphkeel {
namespace {

/// All but text if they are few enough; else the measurements if those are, and the common flags.
Array<Id> table_attributes(const Attributes& attributes, const OwnColumnConfig& config) {
  const Index n = attributes.values->rows();
  const Index most = config.table_limit(n);
  Array<Id> table = all_ids(attributes.count());
  std::erase_if(table, [&](Id j) { return attributes.is_text(j) || attributes.dense.has(j); });
  if (std::ssize(table) <= most) return table;

  Array<Index> holders(attributes.count());
  for (Id j : attributes.values->columns) ++holders[j];
  const auto numeric = [&](Id j) { return attributes.is_numeric(j); };
  const bool few_numbers = std::ranges::count_if(table, numeric) <= most;
  std::erase_if(table, [&](Id j) {
    return numeric(j)
               ? !few_numbers
               : static_cast<double>(holders[j]) < config.common_share * static_cast<double>(n);
  });
  std::ranges::stable_sort(table, std::greater(),
                           [&](Id j) { return std::pair(numeric(j), holders[j]); });
  const Index numbers = std::ranges::count_if(table, numeric);
  table.resize(std::min({std::ssize(table), most, numbers + config.min_table / 2}));
  std::ranges::sort(table);
  return table;
}

/// For each attribute, its place in the table or kNone.
Array<Id> places_in(std::span<const Id> table, Index attribute_count) {
  Array<Id> places(attribute_count, kNone);
  for (Id k = 0; k < std::ssize(table); ++k) places[table[k]] = k;
  return places;
}

}  // namespace

OwnColumns::OwnColumns(const Attributes& attributes, const Context& context,
                       const OwnColumnConfig& config)
    : coding_(attributes),
      table_(table_attributes(attributes, config)),
      components_(attributes.count(), 0) {
  constexpr Index kMaxRows = 20000;  // enough to find the leading components
  const Index rank = std::min(config.components, attributes.count() - std::ssize(table_));
  if (rank == 0) return;
  const Index n = attributes.values->rows();
  Array<Id> rows;
  for (Index i = 0; i < n; i += chunk_count(n, kMaxRows)) rows.push_back(static_cast<Id>(i));
  const Csr sample = wide_inputs(attributes.rows_at(rows)).rows_at(all_ids(std::ssize(rows)));
  components_ = TruncatedSvd(sample, rank, context).right;
}

OwnColumns::OwnColumns(const Tensors& saved, Index attribute_count)
    : coding_(saved.under("coding/"), attribute_count),
      table_(saved.vector<Id>("table")),
      components_(saved.matrix("components", attribute_count)) {
  if (std::ranges::any_of(table_, [&](Id j) { return j < 0 || j >= attribute_count; }))
    fail("The tensor 'table' names an attribute that is not in the graph.");
}

Tensors OwnColumns::tensors() const {
  Tensors saved;
  saved.merge(coding_.tensors(), "coding/");
  saved.set("table", table_);
  saved.set("components", Matrix(components_.view()));
  return saved;
}

CodedAttributes OwnColumns::wide_inputs(const Attributes& attributes) const {
  const Array<Id> places = places_in(table_, attributes.count());
  Attributes wide = attributes;
  wide.values =
      attributes.values->filtered([&](Pair cell, Index) { return places[cell.second] == kNone; });
  return coding_.coded(wide);
}

FeatureColumns OwnColumns::table_columns(const Attributes& attributes) const {
  const Csr& values = *attributes.values;
  FeatureColumns columns({}, Matrix(values.rows(), std::ssize(table_)));
  for (Id j : table_)
    columns.features.push_back(
        {fmt::format("attribute_{}", j), std::string(attributes.names[j]), j});
  const Array<Id> places = places_in(table_, attributes.count());
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index at = values.offsets[i]; at < values.offsets[i + 1]; ++at) {
      const Id j = values.columns[at];
      if (places[j] == kNone) continue;
      columns.values(i, places[j]) = attributes.is_numeric(j)
                                         ? coding_.standardised(j, values.values[at])
                                         : std::log2(1 + values.values[at]);
    }
  }
  return columns;
}

FeatureColumns OwnColumns::component_columns(const CodedAttributes& wide_inputs,
                                             const Context& context) const {
  FeatureColumns columns({}, Matrix(wide_inputs.sparse.rows(), components_.cols()));
  for (Index k = 0; k < components_.cols(); ++k)
    columns.features.push_back({.key = fmt::format("component_{}", k),
                                .title = kWideTitle,
                                .component = static_cast<Id>(k)});
  if (has_wide()) wide_inputs.multiply(components_, columns.values, context);
  return columns;
}

}  // namespace graphkeel
