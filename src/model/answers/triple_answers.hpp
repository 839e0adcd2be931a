// Answers about the links of a graph whose relations have names.
#pragma once

#include "links/relations/triple_predictor.hpp"
#include "model/answers/ranking.hpp"

namespace graphkeel {

/// What a checked query asks for.
Array<ScoredTriple> answer_triples(const ModelData& model, const Request& request);

/// The best new links from each of `nodes`. Each is asked about the relations that it is likely to
/// have, and about its share of `max_queries` for all nodes of the graph.
Array<ScoredTriple> best_triples(const ModelData& model, std::span<const Id> nodes, Index count,
                                 Index max_queries);

}  // namespace graphkeel
