#include "learn/statistics/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "learn/statistics/conditional_logit.hpp"

namespace graphkeel {

Calibration Calibration::fit(std::span<const float> positives, std::span<const float> negatives) {
  ConditionalLogit model(2);
  for (std::size_t i = 0; i < std::min(positives.size(), negatives.size()); ++i) {
    model.add_binary(std::array{positives[i], 1.0F}, true);
    model.add_binary(std::array{negatives[i], 1.0F}, false);
  }
  const Array<float> weights = model.fit(std::array{1.0F, 0.0F}, 0.1);
  return {std::max(weights[0], 0.01F), weights[1]};  // a useless score must still keep its order
}

double Calibration::chance(float score) const {
  // No held-back sample can vouch for odds beyond about e^8, so there the logit grows only slowly.
  constexpr double kTrusted = 8;
  const double logit = static_cast<double>(slope) * score + intercept;
  const double excess = std::max(0.0, std::abs(logit) - kTrusted);
  return 1 / (1 + std::exp(-logit + std::copysign(excess - std::log1p(excess), logit)));
}

}  // namespace graphkeel
