#include "links/features/low_rank.hpp"

#include <algorithm>
#include <cmath>

#include "core/lanes.hpp"
#include "learn/statistics/truncated_svd.hpp"

namespace graphkeel {

LowRank::LowRank(Tensors factors, Index nodes, Index rank)
    : tensors_(std::move(factors)),
      left_(tensors_.matrix("left", nodes, rank)),
      right_(tensors_.matrix("right", nodes, rank)),
      shrinkage_(tensors_.span<float>("shrinkage", rank)) {}

Tensors LowRank::factorise(const Csr& links, Index rank, const Context& context) {
  const Index n = links.rows();
  std::vector<float> column_scales(n);  // first the sums
  for (Id column : links.columns) ++column_scales[column];
  for (float& scale : column_scales) scale = std::pow(std::max(scale, 1.0F), 0.4F);
  const auto row_scale = [&](Index i) { return std::sqrt(static_cast<float>(links.count(i))); };
  Csr y = links;
  for (Id i = 0; i < n; ++i) {
    for (Index at = y.offsets[i]; at < y.offsets[i + 1]; ++at)
      y.values[at] = 1 / (row_scale(i) * column_scales[y.columns[at]]);
  }
  TruncatedSvd svd(y, rank, context);
  context.for_each(n, 1024, [&](Index i) {
    for (Index k = 0; k < rank; ++k) {
      svd.left(i, k) *= row_scale(i);
      svd.right(i, k) *= column_scales[i];
    }
  });
  const float ridge = std::max(svd.squares[rank / 2], 1e-3F);
  std::vector<float> shrinkage;
  for (Index k = 0; k < rank; ++k) {
    const float value = std::max(svd.squares[k], 0.0F);
    shrinkage.push_back(value / (value + ridge));
  }
  Tensors factors;
  factors.set("left", std::move(svd.left));
  factors.set("right", std::move(svd.right));
  factors.set("shrinkage", std::move(shrinkage));
  return factors;
}

LowRank::Values LowRank::of(Pair pair) const {
  const float* left = left_.row(pair.first);
  const float* right = right_.row(pair.second);
  Lanes sum{};
  Lanes shrunk{};
  Index k = 0;
  const auto sum_to = [&](Index rank) {
    for (; k < std::min(rank, left_.cols); k += kLaneCount) {
      const Lanes product = load_lanes(left + k) * load_lanes(right + k);
      sum += product;
      shrunk += product * load_lanes(&shrinkage_[k]);
    }
    return sum_lanes(sum);
  };
  return {sum_to(8), sum_to(32), sum_to(128), sum_lanes(shrunk)};
}

}  // namespace graphkeel
