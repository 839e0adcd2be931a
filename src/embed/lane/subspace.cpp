#include "embed/lane/subspace.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/functors/matrix_cells.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

constexpr float kNegligible = 1e-6F;  // an eigenvalue of a Gram matrix, against the largest

/// By the eigenvectors of the Gram matrix, again and again until that is well conditioned.
Matrix orthonormal(Matrix x, Backend& backend) {
  for (int pass = 0; pass < 6; ++pass) {
    Matrix gram = cross_product(x, x, backend);
    Array<float> shrink(x.cols());
    for (Index j = 0; j < x.cols(); ++j) shrink[j] = 1 / std::sqrt(gram(j, j) + 1e-30F);
    for (Index i = 0; i < x.cols(); ++i) {
      for (Index j = 0; j < x.cols(); ++j) gram(i, j) *= shrink[i] * shrink[j];
    }
    const Spectrum spectrum = spectrum_of(gram);
    const float top = spectrum.values[0];
    Matrix turn = spectrum.scaled_vectors(
        x.cols(), [&](float value) { return 1 / std::sqrt(std::max(value, kNegligible * top)); });
    for (Index i = 0; i < x.cols(); ++i) {
      for (Index j = 0; j < x.cols(); ++j) turn(i, j) *= shrink[i];
    }
    x = product_of(x.view(), turn.view(), backend);
    if (spectrum.values.back() > 0.05F * top) break;
  }
  return x;
}

/// A Chebyshev polynomial of the operator, small on [0, cut] and at most about 1,000 at `top`:
/// more would drown the lesser vectors in single precision.
Matrix filtered(Matrix x, const Operator& op, float cut, float top, Backend& backend) {
  const float half = std::clamp(cut, top / 100, top * 0.99F) / 2;
  const int degree =
      std::clamp(static_cast<int>(std::acosh(1e3F) / std::acosh(top / half - 1)), 1, 20);
  Matrix before;
  for (int k = 1; k <= degree; ++k) {
    const float twice = k == 1 ? 1 : 2;
    Matrix next = op.times(x);
    backend.for_cells(next, Axpby{-twice, x, twice / half, next});
    if (k > 1) backend.for_cells(next, Axpby{-1, before, 1, next});
    before = std::exchange(x, std::move(next));
  }
  return x;
}

}  // namespace

Matrix cross_product(ConstView a, ConstView b, Backend& backend) {
  return product_of(transpose(a), b, backend);
}

double overlap(ConstView a, ConstView b) {
  return std::inner_product(a.data, a.data + a.size(), b.data, 0.0);
}

void improve_basis(Matrix& basis, const Operator& op, Random random, Backend& backend) {
  constexpr int kMaxRounds = 12;
  constexpr double kMinGain = 2e-5;
  const Index n = basis.rows();
  const Index wanted = std::min(basis.cols(), n);
  const bool fresh = overlap(basis, basis) == 0;
  const Index spare = std::max<Index>(wanted / 8, 16);  // vectors, which widen the gap
  Matrix x(n, std::min(n, wanted + spare));
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < x.cols(); ++j)
      x(i, j) = j < wanted && !fresh ? basis(i, j) : to_unit(random.word()) - 0.5F;
  }
  double best = overlap(basis, op.times(basis));
  for (int round = 0; round < kMaxRounds; ++round) {
    x = orthonormal(std::move(x), backend);
    const Spectrum ritz = spectrum_of(cross_product(x, op.times(x), backend));
    x = product_of(x.view(), ritz.vectors.view(), backend);
    const double trace = std::accumulate(ritz.values.begin(), ritz.values.begin() + wanted, 0.0);
    for (Index i = 0; trace > best && i < n; ++i) std::copy_n(x.row(i), wanted, basis.row(i));
    if (round > 1 && trace < best * (1 + kMinGain)) return;
    best = std::max(best, trace);
    const float top = round == 0 ? op.bound : std::max(ritz.values[0], op.bound / 100);
    x = filtered(std::move(x), op, ritz.values.back(), top, backend);
  }
}

Matrix leading_directions(ConstView tall, Index count, Backend& backend) {
  const Spectrum spectrum = spectrum_of(cross_product(tall, tall, backend));
  const float least = 10 * kNegligible * spectrum.values[0];
  const Matrix scaled = spectrum.scaled_vectors(
      count, [&](float value) { return value > least ? 1 / std::sqrt(value) : 0; });
  return product_of(tall, scaled.view(), backend);
}

Matrix dual_basis(ConstView tall, Backend& backend) {
  const Spectrum spectrum = spectrum_of(cross_product(tall, tall, backend));
  const float least = kNegligible * spectrum.values[0];
  const Matrix scaled = spectrum.scaled_vectors(
      tall.cols, [&](float value) { return value > least ? 1 / value : 0; });
  const Matrix inverse = product_of(scaled.view(), transposed(spectrum.vectors).view(), backend);
  return product_of(tall, inverse.view(), backend);
}

}  // namespace graphkeel
