#pragma once

#include "device/buffer.hpp"
#include "device/functors/decoder_items.hpp"

namespace graphkeel {

/// The vectors that a batch is scored against, and where their gradient goes.
struct TargetVectors {
  ConstView vectors;
  View gradient;
  UsedRows used = {};
};

/// Room for a few sampled targets for each row of a batch, and their scores.
class SlotTable {
 public:
  SlotTable(Backend& backend, Index max_rows, Index stride)
      : backend_(backend),
        begin_(backend, max_rows),
        end_(backend, max_rows),
        columns_(backend, max_rows * stride),
        masses_(backend, max_rows * stride),
        scores_(backend, max_rows, stride) {}

  /// For a functor to fill.
  Slots slots() const {
    return {scores_.cols, begin_.data(), end_.data(), columns_.data(), masses_.data()};
  }
  SparseSlots cells(Index rows) const {
    return {rows, begin_.data(), end_.data(), columns_.data(), scores_.data};
  }

  /// The inner product in each slot. The caller replaces them by the loss's derivatives.
  View score(ConstView anchors, const TargetVectors& targets) {
    backend_.sampled_product(cells(anchors.rows), anchors, targets.vectors);
    return scores_.slice(0, anchors.rows);
  }

  void backward(ConstView anchors, const TargetVectors& targets, View d_anchors, Write write) {
    backend_.sparse_product({cells(anchors.rows), targets.vectors, d_anchors, write});
    backend_.scatter({cells(anchors.rows), anchors, targets.gradient, targets.used});
  }

 private:
  Backend& backend_;
  Buffer<Index> begin_;
  Buffer<Index> end_;
  Buffer<Id> columns_;
  Buffer<float> masses_;
  DeviceMatrix scores_;
};

}  // namespace graphkeel
