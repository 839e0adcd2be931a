// Stacked generalisation: weighing several models on rows that none of them was trained on.
#pragma once

#include <optional>

#include "learn/stack/objective.hpp"

namespace graphkeel {

struct MemberScores {
  ConstView scores;       ///< tune rows x outputs: what it adds to the base. Empty if it has none
  float prior = 0;        ///< its weight is pulled towards this; 0 leaves it out
  bool baseline = false;  ///< a simple model, which is used alone unless the blend does better
  /// An offset or a covariate. Its weight may have either sign, and its prior may be 0.
  bool is_signed = false;
};

/// How a first stage did alone, for a later fit that has no rows to weigh it on.
struct FirstStageFit {
  float weight = 1;
  float base = 1;
  float gain = 0;  ///< the share of the base's loss that it removed
};

/// What a Stack is fitted on.
struct TuneSet {
  ConstView truth;
  ConstView base;  ///< the scores of the outputs' means
  std::vector<MemberScores> members;
  /// The scores of a model, such as an embedding, that trained on all but the first rows. It has
  /// only those, and perhaps none.
  std::optional<ConstView> first_stage = {};
  std::optional<FirstStageFit> inherited = {};
  double l2 = 2;        ///< the pull of the weights towards their priors
  double min_gain = 0;  ///< the share of the first stage's loss that members must remove
};

/// scores = base * TuneSet::base + first_stage * its scores + the sum of members[m] * theirs.
struct Stack {
  /// Fits the weights on `rows`, which ascend. A member that does not help there gets 0, and so do
  /// all of them if the first stage does as well alone.
  static Stack fit(const Objective& objective, const TuneSet& tune, std::span<const Id> rows);

  /// Of the first `count` rows.
  Matrix scores(const TuneSet& tune, Index count) const;
  bool uses_members() const;

  Array<float> members;
  float first_stage = 0;
  float base = 1;
  std::optional<FirstStageFit> first_stage_alone = {};  ///< as measured, or else as inherited
};

/// The share of the loss of the members' blend on `rows` that one more member removes.
double member_gain(const Objective& objective, const TuneSet& tune, ConstView scores,
                   std::span<const Id> rows);

/// The share of the base's loss that the first stage removes as it is, on all of its rows.
double first_stage_gain(const Objective& objective, const TuneSet& tune);

}  // namespace graphkeel
