#pragma once

#include "core/random.hpp"
#include "device/functors/item.hpp"

namespace graphkeel {

/// Achlioptas's projection: each cell is its row's scale, or minus that, with a chance of a sixth
/// each, and otherwise 0.
struct SparseSigns {
  HashRng rng;
  const float* scales;
  View out;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const float draw = to_unit(rng(i * out.cols + j));
    out(i, j) = scales[i] * ((draw < 1.0F / 6 ? 1.0F : 0) - (draw >= 5.0F / 6 ? 1.0F : 0));
    return {};
  }
};

}  // namespace graphkeel
