#pragma once

#include "graph/rows.hpp"
#include "links/stack/ranking_network.hpp"

namespace graphkeel {

/// A query's Rows, as the network reads them.
struct RankingExample {
  RankingExample() = default;
  /// `values` has the features of each row.
  RankingExample(const Rows& rows, ConstView values);

  Index positives = 0;        ///< the first rows
  Array<float> log_weights;   ///< a row each
  Array<HalfLanes> features;  ///< rows x the network's width
};

struct NetworkTrainingConfig {
  Index min_examples = 32;  ///< with fewer, the priors stand
  Index batch = 32;
  Index epochs = 6;
  float rate = 0.01F;  ///< Adam's, which falls in a line to 0
  float decay = 0.3F;
};

/// Makes each score's logarithm set in at its median size among these rows of features.
void set_gains(RankingNetwork& network, ConstView rows);

/// Each positive must win a softmax against its example's negatives. Every example counts once, and
/// its positives share it. The mean score of a positive ends at 0.
void train_network(RankingNetwork& network, std::span<const RankingExample> examples,
                   std::uint64_t seed, const Context& context,
                   const NetworkTrainingConfig& config = {});

/// The place among the network's features of the one whose high values alone put the positives
/// first, by the mean logarithm of their ranks. It is kNone without examples.
Id best_single_feature(const RankingNetwork& network, std::span<const RankingExample> examples);

}  // namespace graphkeel
