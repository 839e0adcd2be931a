// z = sum over k of mix_k * (a^k h), with a factor for each hop and column.
// The factors commute with a, so neither pass stores the hops.
#pragma once

#include "device/backend.hpp"

namespace graphkeel {

/// `mix` is (hops + 1) x d, with at least one hop. `spare` is overwritten.
void propagate(Backend& backend, SparseView a, ConstView mix, ConstView h, View z, View spare);

/// For a symmetric a. Adds to d_mix and replaces d_h; `d_z` and `spare` are overwritten.
void propagate_backward(Backend& backend, SparseView a, ConstView mix, ConstView h, View d_z,
                        View spare, View d_mix, View d_h);

}  // namespace graphkeel
