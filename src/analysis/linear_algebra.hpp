#pragma once

#include <vector>

#include "core/matrix.hpp"

namespace graphkeel {

struct Spectrum {
  std::vector<float> values;  // largest first
  Matrix vectors;             // a column for each value
};

/// Of a small symmetric matrix.
Spectrum spectrum_of(ConstView symmetric);

}  // namespace graphkeel
