// A quantity's way to the scale on which it is learned, and back with an interval.
#pragma once

#include "core/tensors.hpp"
#include "graph/robust_scale.hpp"

namespace graphkeel {

/// How far true values fell from held-out predictions, in units of each node's own spread.
class Residuals {
 public:
  explicit Residuals(Array<float> residuals);
  Residuals(const Tensors& saved, const std::string& name);
  void save(Tensors& saved, const std::string& name) const;

  /// The conformal bounds, which leave out 5% on each side.
  float low() const { return values_.front(); }
  float high() const { return values_.back(); }
  /// Evenly spaced quantiles.
  std::span<const float> quantiles() const { return std::span(values_).subspan(1, kQuantiles); }

 private:
  static constexpr Index kQuantiles = 40;
  Array<float> values_;
};

/// Standard units, and for a heavy tail nearly logarithmic ones.
class QuantityScale {
 public:
  /// Plain standard units; before them, for a heavy tail, robust ones that may compress it.
  /// They are fitted to `values`. The `held` ones only say whether an answer may be negative.
  static std::vector<QuantityScale> candidates(const Array<float>& values,
                                               std::span<const float> held);
  explicit QuantityScale(const Tensors& saved);
  Tensors tensors() const;

  float score_of(float value) const;
  /// The same, but a wild value is brought in, since the squared error would chase it.
  float target_of(float value) const;

  /// Writes the expected value, then the interval's ends.
  void answer(float score, float spread, const Residuals& residuals, float* three) const;

 private:
  QuantityScale(RobustScale scale, float least);
  float value_of(double score) const;

  RobustScale scale_;
  float least_;  ///< of an answer: 0 unless some value is negative
};

}  // namespace graphkeel
