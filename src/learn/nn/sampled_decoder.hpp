#pragma once

#include "learn/nn/device_csr.hpp"
#include "learn/nn/slot_table.hpp"

namespace graphkeel {

/// A sparse matrix to reconstruct.
struct Truth {
  Csr entries;           // the values matter only in numeric columns
  Array<float> numeric;  // 1 for a column of numbers to predict; may be empty
  /// The columns whose empty cells are zeros. With `sides`, the first `sources` are those for
  /// the rows of side 1, and the rest for the rows of side 0.
  Array<Id> zero_columns;
  Index sources = 0;
  Array<std::uint8_t> sides;
};

/// The logistic loss of <anchor, target> + bias: its mean over a matrix's ones plus its mean over
/// the zeros, both estimated from a sample of each row.
class SampledDecoder {
 public:
  SampledDecoder(Backend& backend, Truth truth, Index max_rows, Index ones, Index zeros);

  struct Batch {
    const Id* rows;
    ConstView anchors;  // a vector for each of `rows`
    float row_mass;     // 1 over the rows of the whole batch
    CounterRng rng;
    TargetVectors targets;
    TargetVectors biases = {};      // of one column, or empty
    const float* weight = nullptr;  // scales the gradient but not the loss
  };
  /// Adds to `loss`, to `d_anchors`, and to the gradients of the targets and biases.
  void add_loss(const Batch& batch, View d_anchors, float* loss);

 private:
  Backend& backend_;
  Index zeros_;
  float ones_in_a_row_;
  bool any_numeric_;
  DeviceCsr entries_;
  Buffer<float> numeric_;
  Buffer<Id> zero_columns_;
  Index sources_;
  Buffer<std::uint8_t> sides_;
  SlotTable table_;
  Buffer<float> targets_;
  Buffer<float> all_ones_;
};

}  // namespace graphkeel
