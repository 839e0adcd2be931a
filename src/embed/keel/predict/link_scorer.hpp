// The weights of the link scorer, which mixes the embedding's score with the graph's own signals.
#pragma once

#include <string>

#include "core/effort.hpp"
#include "embed/features/pair_features.hpp"
#include "learn/search/candidates.hpp"

namespace graphkeel {

struct LinkScorerConfig {
  static LinkScorerConfig at(Effort effort, const GraphData& graph);

  Index max_positives = 2000;     ///< held-back links, each queried from both ends,
  Index min_positives = 750;      ///< falling to this many
  Index max_scores = 30'000'000;  ///< as their queries against all nodes pass this
  CandidateSampling negatives = {};
  double l2 = 5;  ///< pull towards the priors
  /// The features of paths, of spread attributes and of own attributes are expensive to answer
  /// with. A kind is left out if it takes less than this off the loss of a query, in nats.
  double min_gain = 0;
};

/// The features that a fit on this graph weighs, but for those named in `left_out`.
/// Throws UsageError if that leaves none.
std::vector<Id> link_features_for(const GraphData& graph, const std::vector<std::string>& left_out);

PairWeights prior_link_weights(std::span<const Id> features);

/// Fits the weights so that, from each end, a held-back link wins a softmax over all nodes.
/// The graph, the model and so `values` must not have seen `held`.
PairWeights fit_link_weights(const GraphData& graph, const PairFeatures& values,
                             std::span<const Id> features, std::span<const Pair> held,
                             std::uint64_t seed, const Context& context,
                             const LinkScorerConfig& config = {});

}  // namespace graphkeel
