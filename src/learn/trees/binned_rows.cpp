#include "learn/trees/binned_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace graphkeel {

// The quantiles are closer at both ends, where the few large values of a heavy tail are.
BinnedRows::Edges BinnedRows::edges_of(ConstView rows, Id column, Index bins) {
  const Index count = std::min(rows.rows, std::clamp<Index>(rows.rows / 20, 1000, 20'000));
  Array<float> sample;
  for (Index k = 0; k < count; ++k) {
    const float value = rows(k * rows.rows / count, column);
    if (!std::isnan(value)) sample.push_back(value);
  }
  std::ranges::sort(sample);
  Array<float> distinct = sample;
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  Edges edges;
  edges.values.fill(std::numeric_limits<float>::max());
  const auto cut_above = [&](float value) {
    const auto next = std::ranges::upper_bound(distinct, value);
    if (next == distinct.end()) return;
    const float middle = std::midpoint(value, *next);
    const float edge = middle > value ? middle : *next;
    if (edges.count == 0 || edges.values[edges.count - 1] < edge)
      edges.values[edges.count++] = edge;
  };
  if (std::ssize(distinct) < bins) {
    std::ranges::for_each(distinct, cut_above);
    return edges;
  }
  for (Index k = 1; k < bins - 1; ++k) {
    const double even = static_cast<double>(k) / static_cast<double>(bins - 1);
    const double share = std::lerp(even, (1 - std::cos(std::numbers::pi * even)) / 2, 0.7);
    cut_above(sample[static_cast<Index>(share * static_cast<double>(sample.size()))]);
  }
  return edges;
}

BinnedRows::BinnedRows(ConstView rows, Array<Id> columns, Index bins, const Context& context)
    : rows_(rows.rows),
      columns_(std::move(columns)),
      edges_(columns_.size()),
      bins_(blocks() * rows_ * kLanes) {
  const Index slots = std::ssize(columns_);
  context.for_each(slots, 8,
                   [&](Index slot) { edges_[slot] = edges_of(rows, columns_[slot], bins); });
  context.for_chunks(rows_, 64, [&](Index begin, Index end) {
    for (Index slot = 0; slot < slots; ++slot) {
      const float* edges = edges_[slot].values.data();
      std::uint8_t* lane = bins_.data() + slot / kLanes * rows_ * kLanes + slot % kLanes;
      for (Index i = begin; i < end; ++i) {
        const float value = rows(i, columns_[slot]);
        Index below = 0;
        for (Index step = kMaxBins / 2; step > 0; step /= 2)
          below += step * Index{edges[below + step - 1] <= value};
        lane[i * kLanes] = std::isnan(value) ? 0 : std::min(below, edges_[slot].count) + 1;
      }
    }
  });
}

}  // namespace graphkeel
