#pragma once

#include "core/csr.hpp"
#include "device/buffer.hpp"

namespace graphkeel {

/// A Csr in a backend's memory.
class DeviceCsr {
 public:
  DeviceCsr(Backend& backend, const Csr& matrix)
      : cols_(matrix.cols),
        offsets_(backend, matrix.offsets),
        columns_(backend, matrix.columns),
        values_(backend, matrix.values) {}

  Index rows() const { return offsets_.size() - 1; }
  Index cols() const { return cols_; }
  Index size() const { return columns_.size(); }
  SparseView view() const {
    return {rows(), offsets_.data(), offsets_.data() + 1, columns_.data(), values_.data()};
  }

 private:
  Index cols_;
  Buffer<Index> offsets_;
  Buffer<Id> columns_;
  Buffer<float> values_;
};

}  // namespace graphkeel
