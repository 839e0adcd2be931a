#pragma once

#include "model/ranking.hpp"

namespace graphkeel {

/// Above this many pairs, a search for links reranks a shortlist instead of scoring them all.
constexpr Index kMostExactPairs = 100'000'000;

/// For each source, the likeliest links that the graph does not have. `model.links.chance` turns
/// their scores into chances. The shortlist is a source's nearest vectors, its strongest two-hop
/// neighbours and the best-linked nodes.
std::vector<Ranking> best_links(const ModelData& model, std::span<const Id> sources, Index count,
                                const Allowed& allowed = {}, float popularity = 1,
                                Index most_exact_pairs = kMostExactPairs);

}  // namespace graphkeel
