#include "core/csr.hpp"

#include <algorithm>
#include <numeric>

#include "core/context.hpp"

namespace graphkeel {
namespace {

/// A stable counting sort by row. each(put) calls put(row, column, value) for every entry.
template <class Each>
Csr grouped_by_row(Index rows, Index cols, const Each& each) {
  Csr grouped;
  grouped.cols = cols;
  grouped.offsets.assign(rows + 1, 0);
  each([&](Id row, Id, float) { ++grouped.offsets[row + 1]; });
  std::partial_sum(grouped.offsets.begin(), grouped.offsets.end(), grouped.offsets.begin());
  grouped.columns.resize(grouped.offsets.back());
  grouped.values.resize(grouped.offsets.back());
  Array<Index> next = grouped.offsets;
  each([&](Id row, Id column, float value) {
    grouped.columns[next[row]] = column;
    grouped.values[next[row]++] = value;
  });
  return grouped;
}

}  // namespace

Csr Csr::from_cells(Index rows, Index cols, std::span<const Pair> cells,
                    std::span<const float> values) {
  const auto by_column = [&](const auto& put) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
      put(cells[i].second, cells[i].first, values.empty() ? 1.0F : values[i]);
    }
  };
  return grouped_by_row(cols, rows, by_column).transposed();
}

Csr Csr::one_hot(std::span<const Id> columns, Index cols, float value) {
  Array<Index> offsets(columns.size() + 1);
  std::iota(offsets.begin(), offsets.end(), 0);
  return {cols, std::move(offsets), {columns.begin(), columns.end()}, Array(columns.size(), value)};
}

void Csr::make_room(const Context& context) {
  constexpr Index kFew = 1 << 18;  // beyond which fresh pages take a while
  context.for_each(2, offsets.back() < kFew ? 2 : 1, [&](Index k) {
    k == 0 ? columns.resize(offsets.back()) : values.resize(offsets.back(), 1);
  });
}

Csr Csr::transposed() const {
  return grouped_by_row(cols, rows(), [&](const auto& put) {
    for (Id i = 0; i < rows(); ++i) {
      for (Index at = offsets[i]; at < offsets[i + 1]; ++at) put(columns[at], i, values[at]);
    }
  });
}

Csr Csr::rows_at(std::span<const Id> chosen) const {
  Csr part;
  part.cols = cols;
  Index entries = 0;
  for (Id i : chosen) entries += count(i);
  part.columns.reserve(entries);
  part.values.reserve(entries);
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    constexpr std::size_t kAhead = 8;
    if (k + kAhead < chosen.size()) {
      __builtin_prefetch(row(chosen[k + kAhead]).data());
      __builtin_prefetch(row_values(chosen[k + kAhead]).data());
    }
    const Id i = chosen[k];
    for (Index at = offsets[i]; at < offsets[i + 1]; ++at) part.add(columns[at], values[at]);
    part.end_row();
  }
  return part;
}

bool Csr::has(Pair cell) const { return std::ranges::binary_search(row(cell.first), cell.second); }

Array<Pair> Csr::cells() const {
  Array<Pair> all;
  all.reserve(size());
  for (Id i = 0; i < rows(); ++i) {
    for (Id column : row(i)) all.push_back({i, column});
  }
  return all;
}

Array<Id> Csr::filled_rows() const {
  Array<Id> filled;
  for (Id i = 0; i < rows(); ++i) {
    if (count(i) > 0) filled.push_back(i);
  }
  return filled;
}

float Csr::dot(Index a, const Csr& other, Index b) const {
  float sum = 0;
  for_shared(row(a), other.row(b),
             [&](Id, auto i, auto j) { sum += row_values(a)[i] * other.row_values(b)[j]; });
  return sum;
}

}  // namespace graphkeel
