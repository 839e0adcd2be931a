// Computing the features of the table, and linear mixes of them.
#pragma once

#include "core/lazy.hpp"
#include "embed/features/pair_feature_table.hpp"
#include "learn/search/ivf_index.hpp"

namespace graphkeel {

/// score = sum of weight * feature, + offset
struct PairMix {
  PairWeights weights;
  float offset = 0;

  /// From a pair's values of `features`, which include all that have a weight.
  float operator()(const float* values, std::span<const Id> features) const;
};

class PairFeatures {
 public:
  using PathFinder = std::function<Array<Paths>()>;

  explicit PairFeatures(GraphSignals signals) : signals_(std::move(signals)) {}

  const GraphSignals& signals() const { return signals_; }

  /// With `popularity` below 1, the features of popularity are drawn towards an average pair's.
  PairMix mix(const PairWeights& weights, float popularity = 1) const;

  /// pairs x features.
  Matrix of(std::span<const Pair> pairs, std::span<const Id> features,
            const Context& context) const;

  Array<float> scores(std::span<const Pair> pairs, const PairMix& mix,
                      const Context& context) const;
  /// The same for pairs whose first ends are nodes of `firsts`, and whose second ends are its own.
  /// paths() gives theirs.
  Array<float> scores_from(const PairFeatures& firsts, std::span<const Pair> pairs,
                           const PathFinder& paths, const PairMix& mix,
                           const Context& context) const;
  /// The same scores, of each source against every node.
  void score_rows(std::span<const Id> sources, const PairMix& mix, View scores,
                  const Context& context) const;
  /// The part of them that can be indexed: without the paths and the sparse products.
  FactorisedScore factors(const PairMix& mix, const Context& context) const;

  /// `new_nodes` is as in PathCounts::between().
  Array<Paths> paths_of(std::span<const Pair> pairs, const Context& context,
                        const RowPatch* new_nodes = nullptr) const;

 private:
  Matrix values_from(const GraphSignals& firsts, std::span<const Pair> pairs,
                     const PathFinder& find_paths, std::span<const Id> features,
                     const Context& context) const;
  /// For each node, the weighted sum of the features OfEachEnd.
  Array<float> end_scores(const PairMix& mix) const;

  GraphSignals signals_;
  /// Of each OfSparseRows, by its place in the table.
  std::vector<Lazy<Csr>> transposed_ = std::vector<Lazy<Csr>>(pair_feature_table().size());
};

}  // namespace graphkeel
