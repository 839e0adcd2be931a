// What propagate() would give a node that joins the graph, from its own links alone.
#pragma once

#include <cstdint>
#include <vector>

#include "core/context.hpp"
#include "core/csr.hpp"
#include "core/matrix.hpp"

namespace graphkeel {

/// The partial sums of Horner's rule, t_m = mix_m * h + a t_(m + 1), from m = 1 on. They are kept
/// in bfloat16.
class HopSums {
 public:
  HopSums() = default;
  /// `a`, `mix` and `h` are as in propagate(). Without `self_loops`, only t_1 is needed.
  HopSums(const Csr& a, ConstView mix, ConstView h, bool self_loops, const Context& context);

  /// Turns a new node's row of h into its row of z. `weights` are its entries of a for
  /// `neighbours`, and `self` is that for itself.
  void fold_in(std::span<const Id> neighbours, std::span<const float> weights, float self,
               float* row) const;

 private:
  Matrix mix_;
  std::vector<Array<std::uint16_t>> sums_;  // t_1, t_2, ...
};

}  // namespace graphkeel
