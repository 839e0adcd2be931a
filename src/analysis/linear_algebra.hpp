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

/// x with a x = b, for a small positive definite a.
std::vector<double> solve_definite(std::span<const double> a, std::span<const double> b);

}  // namespace graphkeel
