#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/array.hpp"
#include "core/context.hpp"

namespace graphkeel {

/// Features as the numbers of their quantile bins, a byte each. Bin 0 is for NaN. The columns come
/// in blocks, so that one word holds a row of a block.
class BinnedRows {
 public:
  static constexpr Index kLanes = 8;  ///< the columns of a block
  static constexpr Index kMaxBins = 64;

  /// Of these `columns` of `rows`, in their order, with at most `bins` bins each.
  BinnedRows(ConstView rows, Array<Id> columns, Index bins, const Context& context);

  Index rows() const { return rows_; }
  Index blocks() const { return chunk_count(std::ssize(columns_), kLanes); }
  /// rows x kLanes.
  const std::uint8_t* block(Index b) const { return bins_.data() + b * rows_ * kLanes; }

  // A slot is block * kLanes + lane.

  Id column(Index slot) const { return columns_[slot]; }
  /// The highest bin in use; 0 for a slot without a column.
  Index last_bin(Index slot) const {
    return slot < std::ssize(edges_) ? edges_[slot].count + 1 : 0;
  }
  /// The values of bins 1 to `bin` are below it.
  float threshold(Index slot, Index bin) const { return edges_[slot].values[bin - 1]; }

 private:
  struct Edges {
    std::array<float, kMaxBins> values;  // ascending, and then the largest float
    Index count = 0;
  };
  static Edges edges_of(ConstView rows, Id column, Index bins);

  Index rows_;
  Array<Id> columns_;
  std::vector<Edges> edges_;
  Array<std::uint8_t> bins_;
};

}  // namespace graphkeel
