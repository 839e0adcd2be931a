#include "rerank/history/low_rank.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/linear_algebra.hpp"
#include "backend/backend.hpp"
#include "core/lanes.hpp"
#include "core/random.hpp"

namespace graphkeel {
namespace {

/// The eigenvalues and vectors of transpose(rows) rows.
Spectrum gram_spectrum(ConstView rows, Backend& backend) {
  Matrix gram(rows.cols, rows.cols);
  backend.gemm({transpose(rows), rows, gram});
  return spectrum_of(gram);
}

/// to = from, with orthonormal columns. Directions that rounding alone fills become 0.
void orthonormalise(ConstView from, View to, Backend& backend) {
  Spectrum spectrum = gram_spectrum(from, backend);
  for (Index k = 0; k < from.cols; ++k) {
    const float value = spectrum.values[k];
    const float scale = value > 1e-5F * spectrum.values[0] ? 1 / std::sqrt(value) : 0;
    for (Index i = 0; i < from.cols; ++i) spectrum.vectors(i, k) *= scale;
  }
  backend.gemm({from, spectrum.vectors.view(), to});
}

}  // namespace

LowRank::LowRank(const Csr& links, Index rank, const Context& context) {
  constexpr Index kSpareColumns = 16;
  constexpr int kRounds = 4;
  const Index n = links.rows();
  const Index width = rank + kSpareColumns;
  std::vector<float> column_scales(n);  // first the sums
  for (Id column : links.columns) ++column_scales[column];
  for (float& scale : column_scales) scale = std::pow(std::max(scale, 1.0F), 0.4F);
  const auto row_scale = [&](Index i) { return std::sqrt(static_cast<float>(links.count(i))); };
  Csr y = links;
  for (Id i = 0; i < n; ++i) {
    for (Index at = y.offsets[i]; at < y.offsets[i + 1]; ++at)
      y.values[at] = 1 / (row_scale(i) * column_scales[y.columns[at]]);
  }
  const Csr turned = y.transposed();

  Matrix v(n, width);
  Matrix image(n, width);
  context.for_each(n, 1024, [&](Index i) {
    Random random(0, "low rank", i);
    for (Index k = 0; k < width; ++k) v(i, k) = to_unit(random.word()) - 0.5F;
  });
  const auto backend = make_cpu_backend(context);
  for (int round = 1; round <= kRounds; ++round) {
    backend->sparse_product({y.view(), v, image});
    backend->sparse_product({turned.view(), image, v});
    orthonormalise(v, image, *backend);
    std::swap(v, image);
  }
  backend->sparse_product({y.view(), v, image});
  const Spectrum spectrum = gram_spectrum(image, *backend);
  Matrix leading(width, rank);
  for (Index i = 0; i < width; ++i) std::copy_n(spectrum.vectors.row(i), rank, leading.row(i));
  left_ = Matrix(n, rank);
  backend->gemm({image.view(), leading.view(), left_});
  image = {};
  right_ = Matrix(n, rank);
  backend->gemm({v.view(), leading.view(), right_});
  context.for_each(n, 1024, [&](Index i) {
    for (Index k = 0; k < rank; ++k) {
      left_(i, k) *= row_scale(i);
      right_(i, k) *= column_scales[i];
    }
  });
  const float ridge = std::max(spectrum.values[rank / 2], 1e-3F);
  for (Index k = 0; k < rank; ++k) {
    const float value = std::max(spectrum.values[k], 0.0F);
    shrinkage_.push_back(value / (value + ridge));
  }
}

LowRank::Values LowRank::of(Pair pair) const {
  const float* left = left_.row(pair.first);
  const float* right = right_.row(pair.second);
  Lanes sum{};
  Lanes shrunk{};
  Index k = 0;
  const auto sum_to = [&](Index rank) {
    for (; k < std::min(rank, left_.cols()); k += kLaneCount) {
      const Lanes product = load_lanes(left + k) * load_lanes(right + k);
      sum += product;
      shrunk += product * load_lanes(&shrinkage_[k]);
    }
    return sum_lanes(sum);
  };
  return {sum_to(8), sum_to(32), sum_to(128), sum_lanes(shrunk)};
}

}  // namespace graphkeel
