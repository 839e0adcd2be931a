// The weights of the link scorer, which mixes the embedding's score with the graph's own signals.
#pragma once

#include <functional>
#include <string>

#include "core/effort.hpp"
#include "embed/features/pair_features.hpp"
#include "learn/search/candidates.hpp"
#include "links/rerank/link_blend.hpp"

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

/// Queries that hidden links answer, one from each end, with sampled negatives and their features.
class ScorerExamples {
 public:
  /// The graph, the model and so `values` must not have seen `held`.
  ScorerExamples(const GraphView& graph, const PairFeatures& values, Array<Id> features,
                 std::span<const Pair> held, std::uint64_t seed, const Context& context,
                 const LinkScorerConfig& config = {});

  /// The weights with which the links that pass `tunes` best win a softmax over all nodes.
  PairWeights fit(const LinkFilter& tunes) const;

 private:
  struct Fit {
    PairWeights weights;
    double loss;  ///< of a query
  };
  Fit fit_with(std::span<const Id> chosen, const LinkFilter& tunes) const;

  LinkScorerConfig config_;
  Array<Id> features_;
  std::vector<Rows> queries_;  // of each link as it is held, and then reversed
  Matrix values_;              // their rows x features
};

}  // namespace graphkeel
