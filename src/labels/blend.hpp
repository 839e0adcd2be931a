// Weighing several models' scores on labels that none of them was trained on.
#pragma once

#include "labels/label_loss.hpp"

namespace graphkeel {

/// The sum of weights[m] * members[m]. A member of weight 0 may be empty.
Matrix weighted_sum(const std::vector<ConstView>& members, std::span<const float> weights);

/// Members with a row for each case. The last is the prior's own score.
class Blend {
 public:
  Blend(const LabelLoss& loss, std::vector<ConstView> members, ConstView truth)
      : loss_(loss), members_(std::move(members)), truth_(truth) {}

  /// Of the members that `prior` gives a weight, pulled towards it. One whose weight would be
  /// negative or tiny gets 0: below 0 it could only be fitting the noise of the folds.
  std::vector<float> fit(const std::vector<float>& prior) const;

  /// Each case's scores under the weights that were fitted without its fold.
  Matrix cross_validated(const std::vector<float>& prior) const;

  Matrix scores(std::span<const float> weights) const { return weighted_sum(members_, weights); }
  double mean_loss(ConstView scores) const;
  /// By how many standard errors the first scores lose less than the second.
  double lead(ConstView scores, ConstView others) const;

 private:
  std::vector<float> fit_on(std::span<const Id> rows, const std::vector<float>& prior) const;

  const LabelLoss& loss_;
  std::vector<ConstView> members_;
  ConstView truth_;
};

}  // namespace graphkeel
