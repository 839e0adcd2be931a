#pragma once

#include <span>

#include "core/csr.hpp"
#include "device/buffer.hpp"

namespace graphkeel {

/// A sparse matrix whose pattern is fixed and whose values change at every step. Each entry takes
/// the value of an item (a link, an attribute entry), so both directions of a link share a mask.
class SparsePattern {
 public:
  struct Entry {
    Pair cell;
    Id item;
  };
  SparsePattern(Backend& backend, Index rows, std::span<const Entry> entries);
  /// Each entry is an item of its own.
  SparsePattern(Backend& backend, const Csr& pattern);

  /// The matrix for these values, without its zeros. It lasts until the next call.
  SparseSlots select(const float* item_values);

 private:
  Backend& backend_;
  Buffer<Index> offsets_;
  Buffer<Id> columns_;
  Buffer<Id> items_;
  Buffer<Index> begin_;
  Buffer<Index> end_;
  Buffer<Id> kept_columns_;
  Buffer<float> kept_values_;
};

}  // namespace graphkeel
