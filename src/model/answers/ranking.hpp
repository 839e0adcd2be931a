// Turning a Query into pairs, and those into columns.
#pragma once

#include <span>
#include <vector>

#include "ingest/graph/read_graph.hpp"
#include "learn/search/best_pairs.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

/// Throws UsageError unless the query asks for exactly one thing. Rows of triples may have open
/// ends, and so take the options of a search.
void check_query(const Query& query, bool of_triples = false);

Allowed allowed_by(const Query& query, const GraphData& graph, NameKind kind, Id type = kNone);

/// The same for links of this relation, or of any, whose answers are of one type if it is known.
Allowed allowed_ends(const Query& query, const GraphData& graph, Id relation = kNone);

/// The nodes that a query is about.
std::vector<Id> asked_nodes(const ModelData& model, const Query& query);

/// What `top` or `per_node` asks for. With `unordered`, `top` lists a pair once, not from each end.
std::vector<ScoredPair> ranked_pairs(std::span<const Id> sources, const Query& query,
                                     const Ranker& ranker, bool unordered);

/// The ids of the first or second of each pair, as a column.
Column id_column(std::string name, const Names& names, std::span<const ScoredPair> pairs,
                 Id Pair::*end);

Column score_column(std::string name, std::span<const ScoredPair> pairs);

/// The double that has the float's shortest digits, so that 0.1 is not shown as 0.10000000149.
double as_printed(float value);

}  // namespace graphkeel
