// Linear layers on fixed inputs, of which a random share is hidden at each step.
#pragma once

#include "core/random.hpp"
#include "graph/coded_attributes.hpp"
#include "learn/nn/device_csr.hpp"
#include "learn/nn/sparse_pattern.hpp"

namespace graphkeel {

/// Which entries or values a forward pass hides. The default hides none.
struct Mask {
  float rate = 0;
  CounterRng rng;
};

/// out = x w, for sparse inputs x.
class SparseLinear {
 public:
  SparseLinear(Backend& backend, const Csr& inputs);

  void forward(ConstView weights, View out, Write write, const Mask& mask = {});
  void backward(ConstView d_out, View d_weights);

  /// The last forward pass's value of each entry of x: 0 if it was hidden.
  const float* shown() const { return shown_.data(); }

 private:
  Backend& backend_;
  Buffer<float> values_;
  Buffer<float> shown_;
  SparsePattern pattern_;
  SparseView visible_;
};

/// As SparseLinear, for the dense part of coded attributes. Without one, it does nothing.
class DenseBlockLinear {
 public:
  /// The weights have a row for every attribute, and `columns` columns.
  DenseBlockLinear(Backend& backend, const CodedAttributes& inputs, Index columns);

  void add_forward(ConstView weights, View out, const Mask& mask = {});
  void backward(ConstView d_out, View d_weights);

  ConstView inputs() const { return inputs_; }
  /// The last forward pass's value of each: 0 if it was hidden.
  const float* shown() const { return shown_.data; }

 private:
  Backend& backend_;
  DeviceCsr selection_;  // picks the block's rows of the weights
  DeviceMatrix inputs_;
  DeviceMatrix shown_;
  DeviceMatrix own_rows_;  // those rows, or their gradient
};

}  // namespace graphkeel
