#include "labels/fit_intervals.hpp"

#include <algorithm>

namespace graphkeel {

FittedIntervals fit_intervals(const QuantityScale& scale, const LabelledRows& rows,
                              const HeldQuantities& held, TreeSpec spec, std::uint64_t seed) {
  constexpr Index kMinCases = 200;  // for intervals to differ in width
  const Index count = std::ssize(held.rows);
  Matrix sizes(rows.targets.rows, 1);
  double mean_size = 0;
  std::vector<TreeFold> halves(2);
  for (Index i = 0; i < count; ++i) {
    const Id row = held.rows[i];
    sizes(row, 0) = std::abs(rows.targets(row, 0) - held.scores(i, 0));
    mean_size += sizes(row, 0) / static_cast<double>(count);
    halves[i % 2].trained.push_back(row);
    halves[1 - i % 2].watched.push_back(row);
  }
  spec.base = std::max(static_cast<float>(mean_size), 1e-6F);
  spec.boost.depth = 3;
  spec.boost.min_leaf_weight = 20;
  if (count < kMinCases) spec.max_rounds = 0;
  GrownTrees spread =
      grow_trees({rows.attributes, rows.nodes, rows.features, sizes}, 0, halves, {}, spec, seed);

  const float least = spec.base / 4;
  const auto spread_at = [&](Index i) {
    return std::max(spread.held_margins[held.rows[i]], least);
  };
  std::vector<float> residuals(count);
  std::vector<float> cold_residuals(count);
  for (Index i = 0; i < count; ++i) {
    residuals[i] = (held.truth[i] - held.scores(i, 0)) / spread_at(i);
    cold_residuals[i] = held.truth[i] - held.cold_scores(i, 0);
  }
  FittedIntervals fitted{{scale, std::move(spread.forest), least, Residuals(std::move(residuals)),
                          Residuals(std::move(cold_residuals))},
                         Matrix(count, 3)};
  for (Index i = 0; i < count; ++i)
    scale.answer(held.scores(i, 0), spread_at(i), fitted.intervals.linked, fitted.answers.row(i));
  return fitted;
}

}  // namespace graphkeel
