// Why a forecast answers as it does. Features that say much the same count together, as a family.
#pragma once

#include "forecast/features/feature_names.hpp"
#include "forecast/stack/forecast_stack.hpp"

namespace graphkeel {

class Reasons {
 public:
  explicit Reasons(std::vector<FeatureName> names);

  /// "days since the last invoice = 94 (+); ...", for the class `label` or for a quantity.
  std::string of_answer(const ForecastStack& stack, const float* features, Id label) const;

  /// The families that moved the answers to some of these rows most, with their shares.
  std::vector<std::pair<FeatureName, float>> importance(const ForecastStack& stack,
                                                        ConstView features,
                                                        std::span<const float> labels) const;

 private:
  /// The sum of each family's, at its first feature.
  Array<float> by_family(std::span<const float> credits) const;
  /// The feature that stands for a family: its first plain one that pulls the way of `sign` and
  /// matters, or else its strongest.
  Id shown_for(Id family, std::span<const float> credits, float sign) const;

  std::vector<FeatureName> names_;
  Array<Id> families_;  // for each feature, the first of its family
};

}  // namespace graphkeel
