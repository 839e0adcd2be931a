#pragma once

#include <span>

namespace graphkeel {

/// Platt scaling: turns a score into the chance of a true case against an equally likely false one.
struct Calibration {
  float slope = 1;
  float intercept = 0;

  static Calibration fit(std::span<const float> positives, std::span<const float> negatives);

  /// Rises strictly with the score, and never rounds to 0 or 1.
  double chance(float score) const;
};

}  // namespace graphkeel
