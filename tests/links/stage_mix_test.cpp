#include "links/rerank/stage_mix.hpp"

#include "support/graphs.hpp"

namespace graphkeel {
namespace {

/// Each picks one of 20 candidates, by a softmax of 0.5 first + 2 network.
std::vector<MixExample> choices() {
  Random random(0, "choices");
  std::vector<MixExample> examples(3000, {1, std::vector<StageScores>(20), std::vector(20, 1.0)});
  for (MixExample& example : examples) {
    double best = -INFINITY;
    for (StageScores& scores : example.scores) {
      scores = {4 * to_unit(random.word()), 2 * to_unit(random.word())};
      const double utility =
          0.5 * scores.first + 2 * scores.network - std::log(-std::log(random.uniform()));
      if (utility > best) std::swap(scores, example.scores[0]);
      best = std::max(best, utility);
    }
  }
  return examples;
}

TEST(StageMix, FindsTheWeightsThatMadeTheChoices) {
  const StageMix mix(StageMix::fit(choices(), {}).tensors());
  EXPECT_NEAR(mix.of({-4, 0}) - mix.of({-5, 0}), 0.5, 0.06);
  EXPECT_NEAR(mix.of({0, 1}) - mix.of({0, 0}), 2, 0.15);
  EXPECT_EQ(mix.of({1, 9, true}), mix.of({1, 0, true}));
}

TEST(StageMix, ThatBendsLeavesUnlikelyPairsToTheFirstStage) {
  const StageMix mix(StageMix::fit(choices(), {.hinged = true}).tensors());
  EXPECT_EQ(mix.of({-3, -1}), -3);
  EXPECT_EQ(mix.of({-3, -7}), -3);
  EXPECT_GT(mix.of({-3, 3}), -1);
}

}  // namespace
}  // namespace graphkeel
