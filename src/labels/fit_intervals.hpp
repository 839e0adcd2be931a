#pragma once

#include "labels/label_head.hpp"

namespace graphkeel {

/// The tune rows' values and predictions, on the quantity's scale.
struct TunedQuantities {
  Array<float> truth;
  std::vector<Matrix> scores;  ///< for each view
  Matrix cold_scores;          ///< from a node's own attributes alone
};

struct FittedIntervals {
  Intervals intervals;
  std::vector<Matrix> answers;  ///< for each view, the value, low and high of each tune row
};

/// Split conformal intervals, on residuals that are scaled by their predicted size. Trees predict
/// that, each half of the tune rows for the other.
FittedIntervals fit_intervals(const QuantityScale& scale, const MemberInputs& inputs,
                              const TunedQuantities& tuned);

}  // namespace graphkeel
