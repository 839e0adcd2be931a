#include "learn/trees/histogram_booster.hpp"

#include <gtest/gtest.h>

#include "graph/names.hpp"

namespace graphkeel {
namespace {

/// The target is a step in column 3 times one in column 9, plus 2 where column 5 is missing.
struct SteppedTable {
  explicit SteppedTable(Index count) : rows(count, 11) {
    Random random(1, "stepped table");
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < rows.cols(); ++j) rows(i, j) = static_cast<float>(random.normal());
      rows(i, 9) = static_cast<float>(random.below(3));
      if (i % 4 == 0) rows(i, 5) = NAN;
      targets.push_back((rows(i, 3) > 0 && rows(i, 9) == 2 ? 3 : 0) + (i % 4 == 0 ? 2 : 0));
    }
  }

  HistogramBooster grown(const BinnedRows& bins, Index trained, int rounds,
                         const Context& context) const {
    const auto squared = [this](std::span<const Id> some, const float* margins, Slopes* out) {
      for (const Id row : some) *out++ = {margins[row] - targets[row], 1};
    };
    HistogramBooster booster(bins, trained, 1, squared, {.rate = 0.3F}, {7});
    for (int round = 0; round < rounds; ++round) booster.grow(context);
    return booster;
  }

  Matrix rows;
  Array<float> targets;
};

TEST(HistogramBooster, LearnsStepsAndMissingValuesOnRowsThatItHasNotSeen) {
  const Context context(1);
  const SteppedTable table(1500);
  const BinnedRows bins(table.rows, all_ids(11), 32, context);
  const HistogramBooster booster = table.grown(bins, 1000, 30, context);
  double error = 0;
  for (Index i = 1000; i < 1500; ++i) error += std::abs(booster.margins()[i] - table.targets[i]);
  EXPECT_LT(error / 500, 0.08);
}

TEST(HistogramBooster, ItsForestGivesItsMarginsFromTheValuesThemselves) {
  const Context context(1);
  const SteppedTable table(600);
  const BinnedRows bins(table.rows, {9, 5, 0, 3, 7, 1, 2, 4, 10}, 16, context);
  const HistogramBooster booster = table.grown(bins, 400, 12, context);
  for (Index i = 0; i < 600; ++i)
    ASSERT_NEAR(booster.forest().predict(table.rows.row(i)), booster.margins()[i], 1e-5) << i;
}

TEST(HistogramBooster, IsTheSameOnAnyNumberOfThreads) {
  const SteppedTable table(60'000);
  const BinnedRows bins(table.rows, all_ids(11), 64, Context(2));
  EXPECT_TRUE(std::ranges::equal(table.grown(bins, 60'000, 2, Context(1)).margins(),
                                 table.grown(bins, 60'000, 2, Context(3)).margins()));
}

}  // namespace
}  // namespace graphkeel
