#include "labels/label_scores.hpp"

#include "labels/quantity.hpp"
#include "learn/statistics/metrics.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

TEST(RankedLabel, ScoresAListWorkedByHand) {
  const Array<Pair> cells = {{0, 1}, {1, 0}, {2, 1}, {3, 0}, {4, 0}};
  const RankedLabel ranked(Csr::from_cells(5, 2, cells), 1, Array{0.9F, 0.8F, 0.7F, 0.2F, 0.1F});
  EXPECT_THAT(ranked.scores(),
              testing::Pointwise(testing::DoubleNear(1e-9), {5.0 / 6, (1 + 2.0 / 3) / 2, 0.5}));
}

TEST(PrecisionAt, CountsTiesInProportion) {
  EXPECT_DOUBLE_EQ(precision_at(2, Array{1.0F, 0.5F}, Array{0.5F, 0.5F, 0.5F}), 0.625);
}

TEST(Residuals, LeaveOutATwentiethOnEachSide) {
  Array<float> values;
  for (int k = 199; k > 0; --k) values.push_back(static_cast<float>(k));
  const Residuals residuals(values);
  EXPECT_EQ(residuals.low(), 10);
  EXPECT_EQ(residuals.high(), 190);
}

}  // namespace
}  // namespace graphkeel
