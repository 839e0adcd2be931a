// Standardising a numeric column so that neither outliers nor a heavy tail erase the rest.
#pragma once

#include "core/array.hpp"

namespace graphkeel {

struct RobustScaleConfig {
  double fence = 8;        ///< values this many robust deviations from the median are outliers
  double min_gain = 0.02;  ///< in correlation with normal quantiles, for a column to be compressed
};

/// z = (g(x) - mean) / spread, clipped. For a heavy tail, such as that of incomes, g(x) is
/// asinh(x / threshold), which is logarithmic beyond the threshold; otherwise it is x.
struct RobustScale {
  /// The mean and the spread are those of the values that are no outliers.
  static RobustScale fit(Array<float> values, const RobustScaleConfig& config = {});

  float standardised(float value) const;
  float in_own_units(float standardised) const;

  float mean = 0;
  float spread = 0;
  float threshold = 0;  ///< 0 for no compression
};

}  // namespace graphkeel
