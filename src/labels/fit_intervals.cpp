#include "labels/fit_intervals.hpp"

#include <algorithm>

#include "labels/members/boosted_trees.hpp"

namespace graphkeel {

FittedIntervals fit_intervals(const QuantityScale& scale, const MemberInputs& inputs,
                              const TunedQuantities& tuned) {
  constexpr Index kMinCases = 200;  // for intervals to differ in width
  const Array<Id>& tune = inputs.rows.tune;
  const Index count = std::ssize(tune);
  LabelledRows rows = inputs.labelled();
  Matrix sizes(rows.targets.rows, 1);
  double mean_size = 0;
  std::vector<TreeFold> halves(2);
  for (Index i = 0; i < count; ++i) {
    const Id row = tune[i];
    sizes(row, 0) = std::abs(rows.targets(row, 0) - tuned.scores.back()(i, 0));
    mean_size += sizes(row, 0) / static_cast<double>(count);
    halves[i % 2].trained.push_back(row);
    halves[1 - i % 2].watched.push_back(row);
  }
  rows.targets = sizes;
  TreeSpec spec = all_trees_spec(inputs);
  spec.base = std::max(static_cast<float>(mean_size), 1e-6F);
  spec.boost.depth = 3;
  spec.boost.min_leaf_weight = 20;
  if (count < kMinCases) spec.max_rounds = 0;
  GrownTrees spread = grow_trees(rows, 0, halves, tune, {}, spec, inputs.seed);

  const float least = spec.base / 4;
  const auto spread_at = [&](Index i) { return std::max(spread.margins[0][i], least); };
  const CrossFit& parts = inputs.rows.parts;
  const auto residuals_of = [&](Index view) {
    Array<float> residuals;
    for (Id i : parts.rows_of(view, count))
      residuals.push_back((tuned.truth[i] - tuned.scores[view](i, 0)) / spread_at(i));
    return Residuals(std::move(residuals));
  };
  Array<float> cold_residuals(count);
  for (Index i = 0; i < count; ++i) cold_residuals[i] = tuned.truth[i] - tuned.cold_scores(i, 0);
  FittedIntervals fitted{{scale, std::move(spread.forest), least, residuals_of(parts.views() - 1),
                          Residuals(std::move(cold_residuals))}};
  for (Index view = 0; view < parts.views(); ++view) {
    const Residuals residuals = residuals_of(view);
    Matrix& answers = fitted.answers.emplace_back(count, 3);
    for (Index i = 0; i < count; ++i)
      scale.answer(tuned.scores[view](i, 0), spread_at(i), residuals, answers.row(i));
  }
  return fitted;
}

}  // namespace graphkeel
