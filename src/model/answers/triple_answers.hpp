// Answers about the links of a graph whose relations have names.
#pragma once

#include "links/relations/triple_predictor.hpp"
#include "model/answers/ranking.hpp"

namespace graphkeel {

/// The model's relation stage, or else its predictor by relation. The model must outlive it.
std::shared_ptr<const TriplePredictor> triple_predictor(const ModelData& model);

struct ScoredTriple {
  Triple triple;
  float score;
};

/// What a checked query asks for.
std::vector<ScoredTriple> answer_triples(const ModelData& model, const Query& query);

/// The best new links from each of `nodes`. Each is asked about the relations that it is likely to
/// have, and about its share of `max_queries` for all nodes of the graph.
std::vector<ScoredTriple> best_triples(const ModelData& model, std::span<const Id> nodes,
                                       Index count, Index max_queries);

/// source, relation, target, score, and the columns that the query adds.
Table triple_table(const ModelData& model, const Query& query,
                   std::span<const ScoredTriple> answers);

Column relation_column(const GraphData& graph, std::span<const Id> relations);

}  // namespace graphkeel
