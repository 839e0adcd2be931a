#include <cmath>

#include "core/random.hpp"
#include "learn/search/neighbours.hpp"
#include "learn/statistics/calibration.hpp"
#include "learn/statistics/metrics.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

using Floats = Array<float>;

TEST(Metrics, TiesCountHalf) {
  EXPECT_DOUBLE_EQ(auc(Floats{3, 2}, Floats{2, 1}), 3.5 / 4);
  EXPECT_DOUBLE_EQ(average_precision(Floats{3, 2}, Floats{2, 1}), (1 + 2.0 / 3) / 2);
  EXPECT_DOUBLE_EQ(rank_among(2, Floats{3, 2, 1, kExcluded}), 2.5);
}

TEST(Metrics, LabelScores) {
  const Csr truth = Csr::from_cells(3, 4, Array<Pair>{{0, 0}, {1, 0}, {2, 1}, {2, 2}});
  const Csr guess = Csr::from_cells(3, 4, Array<Pair>{{0, 0}, {1, 1}, {2, 1}});
  EXPECT_DOUBLE_EQ(label_accuracy(truth, guess), 1.5 / 3);
  EXPECT_DOUBLE_EQ(macro_f1(truth, guess), (2.0 / 3 + 2.0 / 3 + 0) / 3);
  EXPECT_DOUBLE_EQ(mean_and_error(Array{1.0, 3.0}).standard_error, 1);
}

TEST(Calibration, RecoversTheTrueLogOddsAndKeepsTheOrder) {
  // Unit normals about 3 and 1: the log odds are 2 x - 4.
  Random random(0, "scores");
  Floats positives;
  Floats negatives;
  for (int k = 0; k < 5000; ++k) {
    positives.push_back(static_cast<float>(3 + random.normal()));
    negatives.push_back(static_cast<float>(1 + random.normal()));
  }
  const Calibration fitted = Calibration::fit(positives, negatives);
  EXPECT_NEAR(fitted.slope, 2, 0.1);
  EXPECT_NEAR(fitted.chance(2), 0.5, 0.02);
  EXPECT_LT(fitted.chance(100), fitted.chance(100.01F));
  EXPECT_LT(fitted.chance(1e4F), 1);
}

TEST(BestOf, SkipsTheExcludedAndBreaksTiesByPosition) {
  Array<Id> ids;
  for (const Scored& found : best_of(Floats{1, 5, kExcluded, 5, 0}, 9)) ids.push_back(found.id);
  EXPECT_THAT(ids, testing::ElementsAre(1, 3, 0, 4));
}

}  // namespace
}  // namespace graphkeel
