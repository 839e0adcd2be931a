// What one output of a forecast is learned with.
#pragma once

#include <cmath>

#include "core/tensors.hpp"
#include "learn/stack/objective.hpp"
#include "learn/trees/histogram_booster.hpp"

namespace graphkeel {

inline float signed_root(float value) { return std::copysign(std::sqrt(std::abs(value)), value); }

/// A label becomes a target of about unit size, which members predict with a margin.
class ForecastLoss final : public Objective {
 public:
  /// Saved in model files: never renumber.
  enum class Kind : std::uint8_t {
    logistic,    ///< the chance of one class
    squared,     ///< the expected value
    poisson,     ///< the same, under a heavy tail: the margin is its logarithm
    median,      ///< by the absolute error, rounded at its tip
    root_median  ///< the same, under a heavy tail: the margin is its square root
  };

  /// One for each class, or for the second of two.
  static std::vector<ForecastLoss> of_classes(Id classes);
  /// For the expected value, and then the median.
  static std::vector<ForecastLoss> of_quantity(std::span<const float> labels);
  explicit ForecastLoss(const Tensors& saved);
  Tensors tensors() const;

  Kind kind() const { return kind_; }
  float target_of(float label) const;
  float answer_of(float margin) const;
  /// The best margin that is the same for all.
  float base_of(std::span<const float> targets) const;
  Slopes slopes(float margin, float target) const;

  /// A ridge regression predicts this in place of the target,
  float ridge_target(float target) const;
  /// and its margin is linear in this function of its prediction.
  float ridge_input(float prediction) const;

  double loss(std::span<const float> scores, const float* truth) const override;
  /// The members' weights sum to 1, and the base, which is last, has the weight 1. An intercept
  /// would learn the level of one past period.
  Array<float> fit(const std::vector<ConstView>& members, ConstView truth, std::span<const Id> rows,
                   std::span<const float> prior, double l2) const override;

 private:
  ForecastLoss(Kind kind, float centre, float scale)
      : kind_(kind), centre_(centre), scale_(scale) {}

  Kind kind_;
  float centre_;  // of a chance, the class
  float scale_;
};

}  // namespace graphkeel
