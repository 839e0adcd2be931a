// The weights of the pair scorer, which mixes the embedding's score with the graph's own signals.
#pragma once

#include "features/pair_features.hpp"

namespace graphkeel {

/// For graphs too small to fit them, and the prior for the rest.
std::vector<float> default_pair_weights();

/// Fits them so that, from each end, a held-back link wins a softmax over all nodes.
/// The graph and its features must not have seen `held`.
std::vector<float> fit_pair_weights(const GraphData& graph, const PairFeatures& features,
                                    std::span<const Pair> held, std::uint64_t seed,
                                    const Context& context);

}  // namespace graphkeel
