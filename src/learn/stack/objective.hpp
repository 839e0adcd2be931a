#pragma once

#include <span>
#include <vector>

#include "core/matrix.hpp"

namespace graphkeel {

/// The loss that a Stack minimises. Scores and truth have a row for each case, and a column for
/// each output.
class Objective {
 public:
  virtual ~Objective() = default;

  /// Of one case.
  virtual double loss(std::span<const float> scores, const float* truth) const = 0;

  /// The weights of `members` with the least loss on `rows`, plus l2 / 2 |weights - prior|^2.
  virtual Array<float> fit(const std::vector<ConstView>& members, ConstView truth,
                           std::span<const Id> rows, std::span<const float> prior,
                           double l2) const = 0;

  /// By how much one fitted weight flatters the total loss of the cases that it was fitted on
  /// (Akaike's correction). It is 1 for a negative log likelihood.
  virtual double optimism(double /*mean_loss*/) const { return 1; }
};

}  // namespace graphkeel
