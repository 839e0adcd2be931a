// IEEE half precision, as a way to store floats.
#pragma once

#include "core/tensors.hpp"

namespace graphkeel {

/// The bits of each value of a float tensor. What is too large becomes the largest that there is.
Array<std::uint16_t> half_bits(const Tensor& floats);

/// A float tensor that is saved as these bits.
Tensor from_half_bits(std::span<const std::uint16_t> bits, Array<Index> shape);

inline Tensor halved(const Tensor& floats) {
  return from_half_bits(half_bits(floats), floats.shape);
}

}  // namespace graphkeel
