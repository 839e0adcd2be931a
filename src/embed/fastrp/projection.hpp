#pragma once

#include "core/csr.hpp"
#include "core/tensors.hpp"
#include "device/backend.hpp"

namespace graphkeel {

/// All that decides the FastRP vectors of a graph.
struct Projection {
  /// From a model, which also has its embeddings.
  static Projection from(const Tensors& saved);
  Tensors tensors() const;

  /// N_0 = D^power R;  N_k = unit rows of A N_(k-1);  the result is unit rows of the sum of
  /// weights[k - 1] N_k.
  Matrix of(const Csr& links, Backend& backend) const;

  std::uint64_t seed;
  Index dim;
  float degree_power;
  Array<float> weights;
};

}  // namespace graphkeel
