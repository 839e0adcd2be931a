// How much each relation carries when vectors spread.
#pragma once

#include "graph/attribute_coding.hpp"

namespace graphkeel {

/// Learned by cross-validation: each half of the labels is spread over four hops, and the weights
/// move, one at a time, while that tells more of the other half. Their mean over the links is 1.
/// `graph` is a pair_view(), and `strengths` has a value for each of its rows.
Array<float> learn_relation_weights(const GraphData& graph, std::span<const float> strengths,
                                    const AttributeCoding& coding, const Context& context);

}  // namespace graphkeel
