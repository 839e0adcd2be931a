#include "learn/statistics/truncated_svd.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "device/backend.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

/// to = from, with orthonormal columns. Directions that rounding alone fills become 0.
void orthonormalise(ConstView from, View to, Backend& backend) {
  const Matrix gram = product_of(transpose(from), from, backend);
  std::optional<Matrix> whitening = inverse_cholesky(gram);
  if (!whitening) {
    const Spectrum spectrum = spectrum_of(gram);
    whitening = spectrum.scaled_vectors(from.cols, [&](float value) {
      return value > 1e-5F * spectrum.values[0] ? 1 / std::sqrt(value) : 0;
    });
  }
  backend.gemm({from, whitening->view(), to});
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
  Spectrum spectrum = spectrum_of(product_of(transpose(image), image, *backend));
  const Matrix leading = columns_of(spectrum.vectors, 0, rank);
  left = product_of(image, leading.view(), *backend);
  spare = {};
  right = product_of(v.view(), leading.view(), *backend);
  squares = std::move(spectrum.values);
}

}  // namespace graphkeel
