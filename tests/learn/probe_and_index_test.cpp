#include "core/random.hpp"
#include "device/functors/losses.hpp"
#include "graph/names.hpp"
#include "learn/search/ivf_index.hpp"
#include "learn/statistics/probe.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

TEST(Probe, RecoversTheWeightsThatMadeItsTargets) {
  // Columns on very different scales, one of them constant; a flag and a number with gaps.
  Random random(0, "probe");
  Matrix x(6000, 3);
  ProbeTask task{.truth = {.cols = 2}, .numeric = {0, 1}};
  for (Index i = 0; i < x.rows(); ++i) {
    x(i, 0) = static_cast<float>(50 + 10 * random.normal());
    x(i, 1) = static_cast<float>(0.001 * x(i, 0) + 0.01 * random.normal());
    x(i, 2) = 7;
    if (random.uniform() < sigmoid(0.2F * x(i, 0) - 100 * x(i, 1) - 6)) task.truth.add(0, 1);
    if (i % 3 == 0) task.truth.add(1, 40 * x(i, 1) + 1);
    task.truth.end_row();
  }
  const LinearHead head = fit_probe(x, task, Context(2));
  EXPECT_NEAR(head.weights(0, 0), 0.2, 0.02);
  EXPECT_NEAR(head.weights(0, 1), -100, 10);
  EXPECT_NEAR(head.bias(0, 0), -6, 0.5);
  EXPECT_NEAR(head.weights(1, 1), 40, 0.2);
  EXPECT_EQ(head.weights(1, 2), 0);
}

std::vector<Ranking> best_targets(const FactorisedScore& factors, std::span<const Id> queries,
                                  Index count, const IvfConfig& config = {}, int threads = 2) {
  const Array<Id> all = all_ids(factors.vectors.rows());
  const Context context(threads);
  const IvfIndex index(factors, all, all, 10, context, config);
  return index.search(
      {factors.vectors, queries, Array(queries.size(), count), index.probes(10, config)}, context);
}

TEST(IvfIndex, FindsMostBestPartnersAmongATenthOfTheTargets) {
  constexpr Index kRows = 3000;
  Random random(0, "index");
  Matrix centres(40, 12);
  for (float& value : std::span(centres.row(0), 480)) value = static_cast<float>(random.normal());
  FactorisedScore factors{Matrix(kRows, 12), Array<float>(12, 2), Array<float>(kRows)};
  factors.weights[0] = -0.2F;
  for (Index i = 0; i < kRows; ++i) {
    for (Index j = 0; j < 12; ++j)
      factors.vectors(i, j) = centres(i % 40, j) + 0.3F * static_cast<float>(random.normal());
  }
  factors.bias[77] = 1000;  // far from most queries, and the best for all
  const Array<Id> all = all_ids(kRows);
  const auto search = [&](const IvfConfig& config, int threads) {
    const IvfIndex index(factors, all, all, 10, Context(threads), config);
    EXPECT_EQ(index.probes(10) == 0, config.max_exact_targets >= kRows);
    EXPECT_LE(index.probes(10), 5);  // of 54 cells
    return best_targets(factors, all, 10, config, threads);
  };
  const std::vector<Ranking> exact = search({}, 1);
  const std::vector<Ranking> found = search({.max_exact_targets = 0}, 1);
  const Array<Id> saved = cut_into_cells(factors, all, Context(2));
  factors.cells = saved;
  const std::vector<Ranking> again = search({.max_exact_targets = 0}, 3);
  Index shared = 0;
  for (Index i = 0; i < kRows; ++i) {
    ASSERT_EQ(found[i][0].id, 77);
    for (Index k = 0; k < 10; ++k) {
      ASSERT_EQ(found[i][k].id, again[i][k].id);
      shared += std::ranges::count(exact[i], found[i][k].id, &Scored::id);
    }
  }
  EXPECT_GT(shared, 0.95 * 10 * kRows);

  Array<float> scores = factors.bias;
  for (Index i = 0; i < kRows; ++i) {
    for (Index j = 0; j < 12; ++j)
      scores[i] += factors.weights[j] * factors.vectors(5, j) * factors.vectors(i, j);
  }
  EXPECT_EQ(exact[5][9].id, best_of(scores, 10)[9].id);

  // Rows that came after the saved cells are found too, and a query may want more than its cells
  // hold.
  factors.cells = std::span(saved).first(70);
  const Ranking everything =
      best_targets(factors, Array<Id>{5}, kRows, {.max_exact_targets = 0})[0];
  ASSERT_EQ(everything.size(), kRows);
  EXPECT_EQ(everything[9].id, exact[5][9].id);
}

TEST(IvfIndex, MeetsMoreCellsWhereThereAreNoClusters) {
  constexpr Index kRows = 2000;
  Random random(0, "index");
  FactorisedScore factors{Matrix(kRows, 8), Array<float>(8, 1), Array<float>(kRows)};
  for (float& value : std::span(factors.vectors.row(0), kRows * 8))
    value = static_cast<float>(random.normal());
  const Array<Id> all = all_ids(kRows);
  const auto exact = best_targets(factors, all, 10);
  for (const double recall : {0.8, 0.97}) {
    const auto found = best_targets(factors, all, 10, {.max_exact_targets = 0, .recall = recall});
    double shared = 0;
    for (Index i = 0; i < kRows; ++i) {
      for (const Scored& each : found[i])
        shared += static_cast<double>(std::ranges::count(exact[i], each.id, &Scored::id));
    }
    EXPECT_GT(shared / (10 * kRows), recall - 0.03);
    EXPECT_LT(shared / (10 * kRows), recall + 0.1);
  }
}

}  // namespace
}  // namespace graphkeel
