#include "graph/robust_scale.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>
#include <tuple>

#include "core/types.hpp"

namespace graphkeel {
namespace {

constexpr double kClip = 5;  // standard deviations; saved models rely on it

double compressed(double value, float threshold) {
  return threshold > 0 ? std::asinh(value / threshold) : value;
}

double quantile(std::span<const float> sorted, double share) {
  return sorted[std::lround(share * static_cast<double>(sorted.size() - 1))];
}

/// The correlation of the quantiles from 5% to 95% with those of a normal distribution.
double normality(std::span<const float> sorted, float threshold) {
  constexpr std::array kNormal = {-1.645, -1.036, -0.674, -0.385, -0.126,
                                  0.126,  0.385,  0.674,  1.036,  1.645};
  std::array<double, kNormal.size()> own = {};
  for (std::size_t k = 0; k < own.size(); ++k)
    own[k] = compressed(quantile(sorted, 0.05 + 0.1 * static_cast<double>(k)), threshold);
  const double mean = std::accumulate(own.begin(), own.end(), 0.0) / own.size();
  for (double& each : own) each -= mean;
  const auto dot = [](const auto& a, const auto& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  return dot(own, own) > 0 ? dot(own, kNormal) / std::sqrt(dot(own, own) * dot(kNormal, kNormal))
                           : 0;
}

/// The threshold under which the column looks most normal; 0 unless that is a clear gain.
float best_threshold(std::span<const float> sorted, double min_gain) {
  Array<float> sizes;
  for (float value : sorted) {
    if (value != 0) sizes.push_back(std::abs(value));
  }
  std::ranges::sort(sizes);
  float best = 0;
  double to_beat = normality(sorted, 0) + min_gain +
                   1 / static_cast<double>(sorted.size());  // few values prove little
  for (double share : {0.7, 0.4, 0.1}) {
    const auto threshold = static_cast<float>(sizes.empty() ? 0 : quantile(sizes, share));
    if (const double fit = normality(sorted, threshold); fit > to_beat)
      std::tie(best, to_beat) = std::pair(threshold, fit);
  }
  return best;
}

}  // namespace

RobustScale RobustScale::fit(Array<float> values, const RobustScaleConfig& config) {
  if (values.empty()) return {};
  std::ranges::sort(values);
  const float threshold = best_threshold(values, config.min_gain);
  const double median = compressed(quantile(values, 0.5), threshold);

  // The median deviation, without the values that equal the median, which may be most.
  Array<double> deviations;
  for (float value : values) {
    if (const double away = std::abs(compressed(value, threshold) - median); away > 0)
      deviations.push_back(away);
  }
  if (!deviations.empty()) {
    const auto middle = deviations.begin() + std::ssize(deviations) / 2;
    std::ranges::nth_element(deviations, middle);
    const double fence = config.fence * 1.4826 * *middle;  // the factor gives a normal's deviation
    std::erase_if(values, [&](float value) {
      return std::abs(compressed(value, threshold) - median) > fence;
    });
  }

  const auto count = static_cast<double>(values.size());
  double mean = 0;
  double variance = 0;
  for (float value : values) mean += compressed(value, threshold) / count;
  for (float value : values) variance += std::pow(compressed(value, threshold) - mean, 2) / count;
  return {static_cast<float>(mean), static_cast<float>(std::sqrt(variance)), threshold};
}

float RobustScale::standardised(float value) const {
  // A constant column differs from its mean by rounding alone.
  if (spread <= 1e-7F * std::abs(mean)) return 0;
  return static_cast<float>(
      std::clamp((compressed(value, threshold) - mean) / spread, -kClip, kClip));
}

float RobustScale::in_own_units(float standardised) const {
  if (threshold <= 0) return mean + spread * standardised;
  return static_cast<float>(
      threshold * std::sinh(mean + spread * std::clamp<double>(standardised, -kClip, kClip)));
}

}  // namespace graphkeel
