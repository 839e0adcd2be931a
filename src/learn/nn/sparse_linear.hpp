#pragma once

#include "core/random.hpp"
#include "learn/nn/sparse_pattern.hpp"

namespace graphkeel {

/// Which entries or values a forward pass hides. The default hides none.
struct Mask {
  float rate = 0;
  CounterRng rng;
};

/// out = x w, for fixed sparse inputs x of which a random share is hidden at each step.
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

}  // namespace graphkeel
