#include "learn/statistics/truncated_svd.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "device/backend.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

Matrix gram_of(ConstView rows, Backend& backend) {
  Matrix gram(rows.cols, rows.cols);
  backend.gemm({transpose(rows), rows, gram});
  return gram;
}

/// to = from, with orthonormal columns. Directions that rounding alone fills become 0.
void orthonormalise(ConstView from, View to, Backend& backend) {
  const Matrix gram = gram_of(from, backend);
  if (const std::optional<Matrix> whitening = inverse_cholesky(gram)) {
    backend.gemm({from, whitening->view(), to});
    return;
  }
  Spectrum spectrum = spectrum_of(gram);
  for (Index k = 0; k < from.cols; ++k) {
    const float value = spectrum.values[k];
    const float scale = value > 1e-5F * spectrum.values[0] ? 1 / std::sqrt(value) : 0;
    for (Index i = 0; i < from.cols; ++i) spectrum.vectors(i, k) *= scale;
  }
  backend.gemm({from, spectrum.vectors.view(), to});
}

}  // namespace

TruncatedSvd::TruncatedSvd(const Csr& x, Index rank, const Context& context) {
  constexpr Index kSpareColumns = 16;
  constexpr int kRounds = 4;
  const Index width = rank + kSpareColumns;
  const Csr turned = x.transposed();
  Matrix v(x.cols, width);
  context.for_each(x.cols, 1024, [&](Index i) {
    Random random(0, "low rank", i);
    for (Index k = 0; k < width; ++k) v(i, k) = to_unit(random.word()) - 0.5F;
  });
  // One buffer serves for X V and for the next V.
  Matrix spare(std::max(x.rows(), x.cols), width);
  const View image = spare.view().slice(0, x.rows());
  const View next = spare.view().slice(0, x.cols);
  const auto backend = make_cpu_backend(context);
  for (int round = 1; round <= kRounds; ++round) {
    backend->sparse_product({x.view(), v, image});
    backend->sparse_product({turned.view(), image, v});
    orthonormalise(v, next, *backend);
    std::copy_n(next.data, next.size(), v.row(0));
  }
  backend->sparse_product({x.view(), v, image});
  Spectrum spectrum = spectrum_of(gram_of(image, *backend));
  Matrix leading(width, rank);
  for (Index i = 0; i < width; ++i) std::copy_n(spectrum.vectors.row(i), rank, leading.row(i));
  left = Matrix(x.rows(), rank);
  backend->gemm({image, leading.view(), left});
  spare = {};
  right = Matrix(x.cols, rank);
  backend->gemm({v.view(), leading.view(), right});
  squares = std::move(spectrum.values);
}

}  // namespace graphkeel
