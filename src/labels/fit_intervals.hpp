#pragma once

#include "labels/label_stage.hpp"
#include "labels/tree_training.hpp"

namespace graphkeel {

/// Predictions for some of the rows, made without their values, on the quantity's scale.
struct HeldQuantities {
  std::span<const Id> rows;
  std::vector<float> truth;
  ConstView scores;
  ConstView cold_scores;  ///< from a node's own attributes alone
};

struct FittedIntervals {
  Intervals intervals;
  Matrix answers;  ///< value, low and high of each held row
};

/// Split conformal intervals, on residuals that are scaled by their predicted size. Trees like
/// those of `spec` predict that, each half of the rows for the other.
FittedIntervals fit_intervals(const QuantityScale& scale, const LabelledRows& rows,
                              const HeldQuantities& held, TreeSpec spec, std::uint64_t seed);

}  // namespace graphkeel
