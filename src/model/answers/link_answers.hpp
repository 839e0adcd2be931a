#pragma once

#include "model/answers/ranking.hpp"

namespace graphkeel {

/// For each source, the likeliest links from it that the graph does not have.
std::vector<Ranking> best_links(const ModelData& model, std::span<const Id> sources, Index count,
                                const LinkSearchConfig& config = LinkSearchConfig::of_requests());

/// Scored pairs, as links of relation 0.
Array<ScoredTriple> as_triples(std::span<const ScoredPair> pairs);

}  // namespace graphkeel
