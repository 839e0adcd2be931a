#pragma once

#include "graph/rows.hpp"
#include "links/stack/ranking_network.hpp"

namespace graphkeel {

/// A query's Rows, as the network reads them.
struct RankingExample {
  RankingExample() = default;
  /// `values` has the features of each row.
  RankingExample(const Rows& rows, ConstView values);

  Index positives = 0;              ///< the first rows
  std::vector<float> log_weights;   ///< a row each
  std::vector<HalfLanes> features;  ///< rows x the network's width
};

struct NetworkTrainingConfig {
  Index min_examples = 32;  ///< with fewer, the priors stand
  Index batch = 32;
  Index epochs = 6;
  float rate = 0.01F;  ///< Adam's, which falls in a line to 0
  float decay = 0.3F;
};

/// Trains on a softmax over each example's rows. Every example counts once, and its positives
/// share it. The mean score of a positive ends at 0.
void train_network(RankingNetwork& network, std::span<const RankingExample> examples,
                   std::uint64_t seed, const Context& context,
                   const NetworkTrainingConfig& config = {});

}  // namespace graphkeel
