#pragma once

#include <functional>
#include <optional>
#include <span>

#include "core/csr.hpp"
#include "core/matrix.hpp"
#include "device/backend.hpp"

namespace graphkeel {

// Products in host memory, by a host backend.
Matrix product_of(Operand a, Operand b, Backend& backend);
Matrix product_of(const Csr& a, ConstView b, Backend& backend);

struct Spectrum {
  /// `count` columns: the first eigenvectors, each times factor(its value), then zeros.
  Matrix scaled_vectors(Index count, const std::function<float(float)>& factor) const;

  Array<float> values;  // largest first
  Matrix vectors;       // a column for each value
};

/// Of a small symmetric matrix.
Spectrum spectrum_of(ConstView symmetric);

/// Of a small positive definite matrix.
Matrix small_definite_inverse(ConstView matrix);

/// w with transpose(w) matrix w = I, for a small symmetric matrix. None unless its eigenvalues are
/// sure to be within five powers of ten.
std::optional<Matrix> inverse_cholesky(ConstView matrix);

/// x with a x = b, for a small positive definite a.
Array<double> solve_definite(std::span<const double> a, std::span<const double> b);
Matrix solve_definite(ConstView a, ConstView b);

}  // namespace graphkeel
