#include "learn/nn/hop_sums.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "device/backend.hpp"

namespace graphkeel {

HopSums::HopSums(const Csr& a, ConstView mix, ConstView h, bool self_loops, const Context& context)
    : mix_(mix), sums_(self_loops ? mix.rows - 1 : 1) {
  const auto backend = make_cpu_backend(context);
  const Index hops = mix.rows - 1;
  Matrix sum(h.rows, h.cols);
  Matrix next(hops > 1 ? h.rows : 0, h.cols);
  context.for_each(h.rows, 1024, [&](Index i) {
    std::transform(h.row(i), h.row(i + 1), mix.row(hops), sum.row(i), std::multiplies());
  });
  for (Index m = hops; m >= 1; --m) {
    if (m < hops) {
      backend->hop({a.view(), sum, nullptr, mix.row(m), h, next});
      std::swap(sum, next);
    }
    if (m > std::ssize(sums_)) continue;
    Array<std::uint16_t>& kept = sums_[m - 1];
    kept.resize(h.size());
    context.for_chunks(h.size(), 1 << 16, [&](Index first, Index last) {
      std::transform(sum.row(0) + first, sum.row(0) + last, kept.begin() + first, [](float value) {
        return static_cast<std::uint16_t>((std::bit_cast<std::uint32_t>(value) + 0x8000) >> 16);
      });
    });
  }
}

void HopSums::fold_in(std::span<const Id> neighbours, std::span<const float> weights, float self,
                      float* row) const {
  const Index width = mix_.cols();
  const Index top = std::ssize(sums_);
  const Array<float> own(row, row + width);
  std::transform(own.begin(), own.end(), mix_.row(top), row, std::multiplies());
  for (Index m = top - 1; m >= 0; --m) {
    for (Index c = 0; c < width; ++c) row[c] = mix_(m, c) * own[c] + self * row[c];
    for (std::size_t k = 0; k < neighbours.size(); ++k) {
      const std::uint16_t* theirs = &sums_[m][neighbours[k] * width];
      for (Index c = 0; c < width; ++c)
        row[c] += weights[k] * std::bit_cast<float>(std::uint32_t{theirs[c]} << 16);
    }
  }
}

}  // namespace graphkeel
