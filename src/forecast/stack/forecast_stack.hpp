// From a row of features to an answer: for each output, boosted trees and a ridge, blended.
#pragma once

#include "forecast/stack/forecast_loss.hpp"
#include "forecast/stack/root_ridge.hpp"

namespace graphkeel {

/// The columns of an answer about a quantity.
enum QuantityColumn : std::uint8_t { kExpected, kMedian, kLow, kHigh, kQuantityColumns };

/// margin = base + the sum over both members of weight * (its margin - base).
struct OutputModel {
  /// `scaled` is the row under the stack's RootScaling.
  float ridge_prediction(const float* scaled) const;
  float margin(const float* row, const float* scaled) const;

  ForecastLoss loss;
  float base = 0;
  float trees_weight = 0;
  float ridge_weight = 0;
  Forest trees = Forest();
  Array<float> ridge = {};         ///< a weight for each feature, and then the intercept
  std::array<float, 2> link = {};  ///< its margin is link[0] + link[1] * loss.ridge_input()
};

/// Conformal intervals: how far held-out targets fell from the median's margin, at several sizes
/// of that margin.
struct ResidualBands {
  ResidualBands() = default;
  ResidualBands(std::span<const float> margins, std::span<const float> targets);

  /// The margins that leave out 5% on each side.
  std::array<float, 2> around(float margin) const;

  Array<float> centres, lows, highs;  ///< by ascending centre
};

struct ForecastStack {
  /// Throws InputError unless `saved` is what tensors() gave for these features and labels.
  /// `classes` is 0 for a quantity.
  static ForecastStack from(const Tensors& saved, Index features, Id classes);
  Tensors tensors() const;

  Index answer_width() const { return classes > 0 ? classes : Index{kQuantityColumns}; }
  /// The probability of each class, or a QuantityColumn each, from the margin of each output.
  void write_answer(const float* margins, float* answer) const;
  /// The same from a row of features.
  void answer(const float* row, float* answer) const;

  /// What each feature adds to the answer's margin: that of class `label`, or of the median.
  Array<float> credits(const float* row, Id label) const;

  Id classes;
  RootScaling scaling;
  std::vector<OutputModel> outputs = {};
  ResidualBands bands = {};
  float least = -INFINITY;  ///< of a quantity's answers: 0 unless some label is negative
};

}  // namespace graphkeel
