#include "labels/quantity.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/context.hpp"

namespace graphkeel {
namespace {

/// Whether the farthest hundredth of the values has over a quarter of their variance. Of a normal
/// distribution it has 8%, and of an exponential one 22%.
bool is_heavy_tailed(std::span<const float> values) {
  const Index n = std::ssize(values);
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(n);
  Array<double> squares;
  for (float value : values) squares.push_back(std::pow(value - mean, 2));
  const auto farthest = squares.begin() + chunk_count(n, 100);
  std::ranges::nth_element(squares, farthest, std::greater());
  return 3 * std::accumulate(squares.begin(), farthest, 0.0) >
         std::accumulate(farthest, squares.end(), 0.0);
}

}  // namespace

Residuals::Residuals(Array<float> residuals) {
  std::sort(residuals.begin(), residuals.end());
  const Index n = std::ssize(residuals);
  const Index outside = std::max<Index>((n + 11) / 20, 1);  // 5% of n + 1, rounded
  values_.push_back(residuals[outside - 1]);
  for (Index k = 0; k < kQuantiles; ++k)
    values_.push_back(residuals[(2 * k + 1) * n / (2 * kQuantiles)]);
  values_.push_back(residuals[n - outside]);
}

Residuals::Residuals(const Tensors& saved, const std::string& name)
    : values_(saved.vector<float>(name, kQuantiles + 2)) {}

void Residuals::save(Tensors& saved, const std::string& name) const { saved.set(name, values_); }

std::vector<QuantityScale> QuantityScale::candidates(const Array<float>& values,
                                                     std::span<const float> held) {
  const float least = std::min(std::ranges::min(values), std::ranges::min(held)) < 0
                          ? std::numeric_limits<float>::lowest()
                          : 0;
  std::vector<QuantityScale> scales;
  if (is_heavy_tailed(values)) scales.push_back({RobustScale::fit(values), least});
  scales.push_back({RobustScale::fit(values, {.fence = INFINITY, .min_gain = INFINITY}), least});
  return scales;
}

QuantityScale::QuantityScale(RobustScale scale, float least) : scale_(scale), least_(least) {
  if (!(scale_.spread > 0)) scale_.spread = 1;
}

QuantityScale::QuantityScale(const Tensors& saved) {
  const auto values = saved.span<float>("scale", 4);
  scale_ = {values[0], values[1], values[2]};
  least_ = values[3];
}

Tensors QuantityScale::tensors() const {
  Tensors saved;
  saved.set("scale", Array{scale_.mean, scale_.spread, scale_.threshold, least_});
  return saved;
}

float QuantityScale::score_of(float value) const {
  constexpr double kMost = 1e6;
  const double compressed =
      scale_.threshold > 0 ? std::asinh(double{value} / scale_.threshold) : value;
  return static_cast<float>(std::clamp((compressed - scale_.mean) / scale_.spread, -kMost, kMost));
}

float QuantityScale::target_of(float value) const {
  constexpr float kWild = 12;
  return std::clamp(score_of(value), -kWild, kWild);
}

float QuantityScale::value_of(double score) const {
  const double compressed = scale_.mean + scale_.spread * score;
  const double value = scale_.threshold > 0 ? scale_.threshold * std::sinh(compressed) : compressed;
  return static_cast<float>(
      std::min<double>(std::max<double>(value, least_), std::numeric_limits<float>::max()));
}

void QuantityScale::answer(float score, float spread, const Residuals& residuals,
                           float* three) const {
  double value = value_of(score);
  if (scale_.threshold > 0) {  // the way back is curved, so the mean is not that of the scores
    value = 0;
    for (float residual : residuals.quantiles()) value += value_of(score + spread * residual);
    value /= static_cast<double>(residuals.quantiles().size());
  }
  three[0] = static_cast<float>(value);
  three[1] = std::min(three[0], value_of(score + spread * residuals.low()));
  three[2] = std::max(three[0], value_of(score + spread * residuals.high()));
}

}  // namespace graphkeel
