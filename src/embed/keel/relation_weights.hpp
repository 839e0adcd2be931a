// How much each relation carries when vectors spread.
#pragma once

#include "graph/attribute_coding.hpp"

namespace graphkeel {

struct RelationWeightConfig {
  Index min_holders = 40;    ///< labelled nodes; with fewer, the attributes are spread instead
  Index max_relations = 12;  ///< the largest; the others keep a weight of 1
  float factor = 4;          ///< of one move
  float widest = 64;         ///< no weight is more than this times 1, or less than 1 over it
  double lead = 2;           ///< standard errors, by which a move must gain
  Index max_links_for_two_rounds = 1'000'000;
};

/// Learned by cross-validation: each half of the labels is spread over four hops, and the weights
/// move, one at a time, while that tells more of the other half. Their mean over the links is 1.
/// `graph` is a pair_view(), and `strengths` has a value for each of its rows.
std::vector<float> learn_relation_weights(const GraphData& graph, std::span<const float> strengths,
                                          const AttributeCoding& coding, const Context& context,
                                          const RelationWeightConfig& config = {});

}  // namespace graphkeel
