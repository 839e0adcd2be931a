#pragma once

#include "core/random.hpp"
#include "math/item.hpp"

namespace graphkeel {

/// Zeroes a share of the values and scales up the rest. An item is eight values, which one draw
/// serves with 16 bits each. `in` may be `out`.
struct Dropout {
  static constexpr Index kGroup = 8;

  Draws draws;
  float rate;
  Index count;
  const float* in;
  float* out;

  GK_HOST_DEVICE Index items() const { return (count + kGroup - 1) / kGroup; }

  GK_HOST_DEVICE ItemSums operator()(Index group) const {
    const auto words = draws(group);
    const auto threshold = static_cast<std::uint32_t>(rate * 65536);
    const float factors[2] = {0, 1 / (1 - rate)};
    for (Index k = 0; k < kGroup; ++k) {
      const Index i = group * kGroup + k;
      const std::uint32_t bits = (words.v[k / 2] >> (k % 2 * 16)) & 0xFFFF;
      if (i < count) out[i] = in[i] * factors[bits >= threshold ? 1 : 0];
    }
    return {};
  }
};

}  // namespace graphkeel
