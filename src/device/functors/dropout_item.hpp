#pragma once

#include <cstring>

#include "core/random.hpp"
#include "device/functors/item.hpp"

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
  /// If `in` is some of the rows of a larger matrix: the group that it starts at.
  Index offset = 0;

  GK_HOST_DEVICE Index items() const { return (count + kGroup - 1) / kGroup; }

  GK_HOST_DEVICE ItemSums operator()(Index group) const {
    const auto words = rng(offset + group);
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

/// out[i] = table[rows[i]], with a random half of the values zeroed and the rest doubled. Backward,
/// the two are the gradients by those, and the table's is added to.
struct DropHalf {
  bool backward;
  HashRng rng;
  const Id* rows;  // distinct
  View table;
  View out;

  struct Row {
    HashRng rng;
    std::uint32_t first;
    const float* from;
    std::uint32_t keep;  // the bits of `to` that stay: all or none. A test would not vectorise.
    float* to;

    GK_HOST_DEVICE ItemSums operator()(Index j) const {
      const auto factor = static_cast<std::int32_t>(rng(first + static_cast<std::uint32_t>(j)) & 2);
      std::uint32_t bits = 0;
      float kept = 0;
      memcpy(&bits, to + j, sizeof bits);
      bits &= keep;
      memcpy(&kept, &bits, sizeof bits);
      to[j] = kept + static_cast<float>(factor) * from[j];
      return {};
    }
  };

  GK_HOST_DEVICE Row row(Index i) const {
    const auto first = static_cast<std::uint32_t>(i * out.cols);
    return backward ? Row{rng, first, out.row(i), ~0U, table.row(rows[i])}
                    : Row{rng, first, table.row(rows[i]), 0, out.row(i)};
  }
  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const { return row(i)(j); }
};

}  // namespace graphkeel
