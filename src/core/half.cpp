#include "core/half.hpp"

#include <Eigen/Core>
#include <algorithm>

namespace graphkeel {

Array<std::uint16_t> half_bits(const Tensor& floats) {
  constexpr float kLargest = 65504;
  const auto* values = static_cast<const float*>(floats.data.get());
  Array<std::uint16_t> bits(floats.size());
  std::transform(values, values + bits.size(), bits.begin(), [&](float value) {
    return Eigen::numext::bit_cast<std::uint16_t>(
        Eigen::half(std::clamp(value, -kLargest, kLargest)));
  });
  return bits;
}

Tensor from_half_bits(std::span<const std::uint16_t> bits, Array<Index> shape) {
  Matrix values(1, std::ssize(bits));
  std::ranges::transform(bits, values.row(0), [](std::uint16_t each) {
    return static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(each));
  });
  return {ElementType::f32, std::move(shape), values.storage(), true};
}

}  // namespace graphkeel
