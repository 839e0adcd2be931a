#pragma once

#include "links/rerank/ranking_network.hpp"

namespace graphkeel {

/// A node's right answers, and a sample of its wrong ones.
struct RankingExample {
  RankingExample() = default;
  /// `counts` has the candidates that each of `rows` stands for.
  RankingExample(Index right_rows, std::span<const double> counts, ConstView rows);

  Index right = 0;                  ///< the first rows
  std::vector<float> log_counts;    ///< of how many candidates each row stands for
  std::vector<HalfLanes> features;  ///< rows x the network's width
};

struct NetworkTrainingConfig {
  Index min_examples = 32;  ///< with fewer, the priors stand
  Index batch = 32;
  Index epochs = 6;
  float rate = 0.01F;  ///< Adam's, which falls in a line to 0
  float decay = 0.3F;
};

/// Trains on a softmax over each example's rows. Every example counts once, and its right answers
/// share it. The mean score of a right answer ends at 0.
void train_network(RankingNetwork& network, std::span<const RankingExample> examples,
                   std::uint64_t seed, const Context& context,
                   const NetworkTrainingConfig& config = {});

}  // namespace graphkeel
