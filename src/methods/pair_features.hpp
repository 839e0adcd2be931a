// The signals that say whether two nodes should be linked, and linear mixes of them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/context.hpp"
#include "core/matrix.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

/// The order is saved in model files.
enum PairFeature : std::uint8_t {
  kCosine,            // of the embeddings
  kPopularity,        // h_i + h_j
  kDegree,            // log(1 + degree), summed over the two
  kAnyShared,         // 1 if they share a neighbour
  kAllocation,        // sqrt(sum over shared neighbours of 1 / degree)
  kAdamicAdar,        // log(1 + sum over shared neighbours of 1 / log degree)
  kOwnAttributes,     // the cosine of their inputs
  kSpreadAttributes,  // the cosine of their inputs spread over 0 to 4 hops
  kPairFeatureCount
};
using PairValues = std::array<float, kPairFeatureCount>;

/// What a model adds to the graph's own signals. It may be empty.
struct Embedded {
  ConstView unit;
  std::span<const float> popularity;
};

/// A score is weights . features, with each node's own part drawn towards the mean of all nodes'
/// when `popularity` is below 1.
struct PairMix {
  PairValues weights;
  float popularity = 1;
};

class PairFeatures {
 public:
  /// `inputs` may have no columns. Links of weight 0 are left out; `link_weights` may be empty.
  /// Nodes from `settled` on are new, as in spreading_matrix.
  PairFeatures(const GraphData& graph, std::span<const float> link_weights, Id settled, Csr inputs,
               const Context& context);

  std::vector<PairValues> of(std::span<const Pair> pairs, const Embedded& embedded,
                             const Context& context) const;
  std::vector<float> scores(std::span<const Pair> pairs, const Embedded& embedded,
                            const PairMix& mix, const Context& context) const;
  /// The same scores, of each source against every node.
  void score_rows(std::span<const Id> sources, const Embedded& embedded, const PairMix& mix,
                  View scores, const Context& context) const;

  const Csr& neighbours() const { return neighbours_; }
  ConstView spread() const { return spread_; }
  /// Each node's own part of a score.
  std::vector<float> node_terms(const Embedded& embedded, const PairMix& mix) const;

 private:
  struct Shared;
  Shared through(Id neighbour) const;

  Csr neighbours_;
  std::vector<float> log_degree_;
  Csr inputs_;
  Csr holders_;  // inputs_ transposed
  Matrix spread_;
};

}  // namespace graphkeel
