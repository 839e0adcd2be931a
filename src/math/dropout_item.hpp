#pragma once

#include "core/random.hpp"
#include "math/item.hpp"

namespace graphkeel {

/// Zeroes a share of the values and scales up the rest. An item is eight values, which one draw
/// serves with 16 bits each. `in` may be `out`.
struct Dropout {
  static constexpr Index kGroup = 8;

  CounterRng rng;
  float rate;
  Index count;
  const float* in;
  float* out;
  /// If `in` is some of the rows or columns of a larger matrix, these keep the draws those of the
  /// whole, all in groups: where it starts, the length of its rows, and what it lacks of each.
  Index offset = 0;
  Index row_length = 1;
  Index row_gap = 0;

  GK_HOST_DEVICE Index items() const { return (count + kGroup - 1) / kGroup; }

  GK_HOST_DEVICE ItemSums operator()(Index group) const {
    const auto words = rng(offset + group + (row_gap == 0 ? 0 : group / row_length * row_gap));
    const auto threshold = static_cast<std::int32_t>(rate * 65536);
    const float scale = 1 / (1 - rate);
    std::int32_t kept[kGroup];  // by arithmetic: a comparison would become a coin-toss branch
    for (Index k = 0; k < kGroup / 2; ++k) {
      kept[2 * k] = (static_cast<std::int32_t>(words.v[k] & 0xFFFF) + 65536 - threshold) >> 16;
      kept[2 * k + 1] = (static_cast<std::int32_t>(words.v[k] >> 16) + 65536 - threshold) >> 16;
    }
    const Index first = group * kGroup;
    const Index size = count - first < kGroup ? count - first : kGroup;
    for (Index k = 0; k < size; ++k)
      out[first + k] = in[first + k] * scale * static_cast<float>(kept[k]);
    return {};
  }
};

}  // namespace graphkeel
