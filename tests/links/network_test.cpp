#include "links/features/history_features.hpp"
#include "links/stack/network_training.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

/// The right answer is the one where exactly one of two features is large: no line finds it.
RankingExample either_or(Random& random) {
  RankingExample example;
  example.positives = 1;
  example.log_weights = {0, 0, 0};
  const auto first = static_cast<float>(random.below(2));
  for (const Lanes row : {Lanes{9 * first, 9 - 9 * first}, Lanes{0, 0}, Lanes{9, 9}})
    example.features.push_back(narrowed(row));
  return example;
}

Array<float> scores_of_corners(const RankingNetwork& network) {
  Matrix rows(4, network.width());
  rows(0, 0) = rows(1, 1) = rows(3, 0) = rows(3, 1) = 9;
  return network.scores(rows, Context(1));
}

TEST(RankingNetwork, LearnsAnInteractionAndKeepsItWhenSaved) {
  Random random(0, "examples");
  std::vector<RankingExample> examples(2000);
  for (RankingExample& example : examples) example = either_or(random);
  RankingNetwork network({find_history_feature("pair.links"), find_history_feature("pair.events")});
  train_network(network, examples, 0, Context(2));
  const Array<float> scores = scores_of_corners(network);
  EXPECT_GT(std::min(scores[0], scores[1]), std::max(scores[2], scores[3]) + 3);
  EXPECT_EQ(scores_of_corners(RankingNetwork(network.tensors())), scores);
}

TEST(RankingNetwork, TellsCertainLinksFromLikelyOnes) {
  // Of 20 pairs each, 19 are links where the feature is 9, 14 where it is 3, and 2 where it is 0.
  RankingExample example;
  example.positives = 35;
  for (const auto& [value, count] : {std::pair(9, 19), {3, 14}, {0, 2}, {9, 1}, {3, 6}, {0, 18}})
    example.features.insert(example.features.end(), count,
                            narrowed(Lanes{static_cast<float>(value)}));
  example.log_weights.resize(example.features.size());
  const std::vector examples(500, example);
  RankingNetwork network({find_history_feature("pair.links"), find_history_feature("pair.events")});
  train_network(network, examples, 0, Context(2));
  Matrix rows(2, network.width());
  rows(0, 0) = 9;
  rows(1, 0) = 3;
  const Array<float> scores = network.scores(rows, Context(1));
  // The log odds differ by 2.1, and the logarithms of the probabilities by 0.3.
  EXPECT_GT(scores[0] - scores[1], 1.5);
  EXPECT_EQ(best_single_feature(network, examples), 0);
}

TEST(RankingNetwork, RefusesAFeatureThatItDoesNotKnow) {
  Tensors saved = RankingNetwork(Array<Id>{0}).tensors();
  saved.set("inputs/moon_phase", Array<float>(1 + RankingNetwork::kUnits));
  EXPECT_THAT([&] { return RankingNetwork(saved); }, fails_with("needs a newer graphkeel"));
}

}  // namespace
}  // namespace graphkeel
