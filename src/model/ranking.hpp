// Turning a Query into the best pairs, whether the second of a pair is a node or an attribute.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "io/graph/read_graph.hpp"
#include "model/model_data.hpp"
#include "search/neighbours.hpp"

namespace graphkeel {

/// The `count` best answers for each of `sources`.
using Ranker = std::function<std::vector<Ranking>(std::span<const Id> sources, Index count)>;

/// For each node or attribute, whether it may be an answer. Empty allows all.
using Allowed = std::vector<std::uint8_t>;

/// Above this many pairs, a search uses an index instead of scoring them all.
constexpr Index kMaxExactPairs = 100'000'000;

struct ScoredPair {
  Pair pair;
  float score;
};

/// Throws UsageError unless the query asks for exactly one thing.
void check_query(const Query& query);

Allowed allowed_by(const Query& query, const GraphData& graph, NameKind kind);
void exclude_others(const Allowed& allowed, std::span<float> scores);

/// The nodes that a query is about.
std::vector<Id> asked_nodes(const ModelData& model, const Query& query);

/// What `top` or `per_node` asks for. With `unordered`, `top` lists a pair once, not from each end.
std::vector<ScoredPair> ranked_pairs(const ModelData& model, const Query& query,
                                     const Ranker& ranker, bool unordered);

/// The ids of the first or second of each pair, as a column.
Column id_column(std::string name, const Names& names, std::span<const ScoredPair> pairs,
                 Id Pair::*end);

Column score_column(std::string name, std::span<const ScoredPair> pairs);

/// The double that has the float's shortest digits, so that 0.1 is not shown as 0.10000000149.
double as_printed(float value);

std::vector<Pair> pairs_of(std::span<const ScoredPair> scored);
std::vector<ScoredPair> with_scores(std::span<const Pair> pairs, std::span<const float> scores);

}  // namespace graphkeel
