#include "graph/link_table.hpp"

#include <algorithm>

#include "core/permutation.hpp"
#include "graph/names.hpp"

namespace graphkeel {
namespace {

template <class T>
SharedArray<T> column_at(const SharedArray<T>& column, std::span<const Id> rows) {
  return column.empty() ? column : picked(column, rows);
}

/// A column that only one table has gets `absent` in the rows of the other.
template <class T>
SharedArray<T> stacked(const LinkTable& a, const LinkTable& b, SharedArray<T> LinkTable::*column,
                       T absent) {
  if ((a.*column).empty() && (b.*column).empty()) return {};
  Array<T> all(a.size() + b.size(), absent);
  std::ranges::copy(a.*column, all.begin());
  std::ranges::copy(b.*column, all.begin() + a.size());
  return all;
}

auto row_order(const LinkTable& links) {
  return [&links](Id a, Id b) {
    if (links.pair(a) != links.pair(b)) return links.pair(a) < links.pair(b);
    return std::pair(links.key(a), links.weight(a)) < std::pair(links.key(b), links.weight(b));
  };
}

}  // namespace

std::pair<Id, Id> LinkTable::rows_between(Pair nodes) const {
  // Not equal_range: Clang 14, which builds the fuzzers, cannot compile libstdc++'s subrange.
  const auto first = std::ranges::lower_bound(ends, ordered(nodes), {}, ordered);
  const auto last = std::ranges::upper_bound(ends, ordered(nodes), {}, ordered);
  return {first - ends.begin(), last - ends.begin()};
}

LinkTable LinkTable::rows_at(std::span<const Id> rows) const {
  return {column_at(ends, rows), column_at(weights, rows), column_at(relations, rows),
          column_at(times, rows)};
}

LinkTable LinkTable::sorted() const {
  Array<Id> order = all_ids(size());
  std::ranges::stable_sort(order, row_order(*this));
  return rows_at(order);
}

LinkTable joined(const LinkTable& a, const LinkTable& b) {
  const LinkTable both = {
      stacked(a, b, &LinkTable::ends, Pair()), stacked(a, b, &LinkTable::weights, 1.0F),
      stacked(a, b, &LinkTable::relations, 0), stacked(a, b, &LinkTable::times, 0.0)};
  Array<Id> order = all_ids(both.size());
  const auto added = order.begin() + a.size();
  std::stable_sort(added, order.end(), row_order(both));
  std::inplace_merge(order.begin(), added, order.end(), row_order(both));
  return both.rows_at(order);
}

Array<float> remap_link_values(const LinkTable& from, std::span<const float> values,
                               const LinkTable& to, float fallback) {
  Array<float> remapped(to.size(), fallback);
  for (Index i = 0, j = 0; j < to.size(); ++j) {
    while (i < from.size() && from.key(i) < to.key(j)) ++i;
    if (i < from.size() && from.key(i) == to.key(j)) remapped[j] = values[i++];
  }
  return remapped;
}

}  // namespace graphkeel
