#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"

namespace graphkeel {

struct Spectrum {
  std::vector<float> values;  // largest first
  Matrix vectors;             // a column for each value
};

/// Of a small symmetric matrix.
Spectrum spectrum_of(ConstView symmetric);

/// Of a small positive definite matrix.
Matrix small_definite_inverse(ConstView matrix);

/// x with a x = b, for a small positive definite a.
std::vector<double> solve_definite(std::span<const double> a, std::span<const double> b);
Matrix solve_definite(ConstView a, ConstView b);

}  // namespace graphkeel
