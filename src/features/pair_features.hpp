// The signals that say whether two nodes should be linked, and linear mixes of them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/context.hpp"
#include "core/matrix.hpp"
#include "features/path_counts.hpp"
#include "graph/graph_data.hpp"
#include "search/ivf_index.hpp"

namespace graphkeel {

/// The order is saved in model files. Below, l = log(1 + degree).
enum PairFeature : std::uint8_t {
  // Summed over the two ends.
  kPopularity,    // h
  kDegree,        // l
  kUnlinked,      // 1 for a node without links
  kLocalDensity,  // its mean cosine with its ten nearest vectors: in a crowd, closeness says less
  // Of the pair.
  kDegreeGap,         // |l_i - l_j|
  kDegreeProduct,     // l_i l_j
  kCosine,            // of the embeddings
  kOwnAttributes,     // the cosine of their inputs
  kSpreadAttributes,  // the cosine of their inputs spread over 0 to 4 hops
  kAnyShared,         // 1 if they share a neighbour
  kAllocation,        // sqrt(Paths::allocation)
  kAdamicAdar,        // log(1 + Paths::adamic_adar)
  kThreeHop,          // sqrt(Paths::three_hop)
  kPairFeatureCount
};
using PairValues = std::array<float, kPairFeatureCount>;

/// What a model adds to the graph's own signals. It may be empty.
struct Embedded {
  ConstView unit;
  std::span<const float> popularity;
};

struct PairMix {
  PairValues weights = {};
  float offset = 0;

  float operator()(const PairValues& values) const;
};

class PairFeatures {
 public:
  /// `inputs` may have no columns. Links of weight 0 are left out; `link_weights` may be empty.
  /// Nodes from `settled` on are new, as in normalised_adjacency. `embedded` must outlive it.
  PairFeatures(const GraphData& graph, std::span<const float> link_weights, Id settled, Csr inputs,
               Index spread_columns, const Embedded& embedded, const Context& context);

  /// With `popularity` below 1, each end's h and degree are drawn towards an average node's.
  PairMix mix(std::span<const float> weights, float popularity = 1) const;

  std::vector<PairValues> of(std::span<const Pair> pairs, const Context& context) const;
  std::vector<float> scores(std::span<const Pair> pairs, const PairMix& mix,
                            const Context& context) const;
  /// The same scores, of each source against every node.
  void score_rows(std::span<const Id> sources, const PairMix& mix, View scores,
                  const Context& context) const;

  /// Without the paths and the own attributes, and with the gap of the degrees rounded.
  FactorisedScore factors(const PairMix& mix) const;

  const Csr& neighbours() const { return paths_.neighbours(); }
  ConstView spread() const { return spread_; }

 private:
  using NodeValues = std::array<float, kDegreeGap>;

  ConstView unit_;
  PathCounts paths_;
  Csr inputs_;
  Csr holders_;  // inputs_ transposed
  Matrix spread_;
  std::vector<NodeValues> nodes_;
  NodeValues average_ = {};
};

}  // namespace graphkeel
