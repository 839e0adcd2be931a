#pragma once

#include "model/ranking.hpp"

namespace graphkeel {

/// For each source, the likeliest links that the graph does not have. `model.links.chance` turns
/// their scores into chances. The shortlist is what an index of the predictor's factors finds,
/// and a source's strongest two-hop neighbours.
std::vector<Ranking> best_links(const ModelData& model, std::span<const Id> sources, Index count,
                                const Allowed& allowed = {}, float popularity = 1,
                                Index max_exact_pairs = kMaxExactPairs);

}  // namespace graphkeel
