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

std::vector<float> scores_of_corners(const RankingNetwork& network) {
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
  const std::vector<float> scores = scores_of_corners(network);
  EXPECT_GT(std::min(scores[0], scores[1]), std::max(scores[2], scores[3]) + 3);
  EXPECT_EQ(scores_of_corners(RankingNetwork(network.tensors())), scores);
}

TEST(RankingNetwork, RefusesAFeatureThatItDoesNotKnow) {
  Tensors saved = RankingNetwork(std::vector<Id>{0}).tensors();
  saved.set("inputs/moon_phase", std::vector<float>(1 + RankingNetwork::kUnits));
  EXPECT_THAT([&] { return RankingNetwork(saved); }, fails_with("needs a newer graphkeel"));
}

}  // namespace
}  // namespace graphkeel
