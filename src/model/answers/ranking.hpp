// Turning a Request into pairs, and those into columns.
#pragma once

#include <span>
#include <vector>

#include "model/answers/answer_table.hpp"
#include "model/answers/request.hpp"

namespace graphkeel {

/// What `top` or `per_node` asks for. With `unordered`, `top` lists a pair once, not from each end.
Array<ScoredPair> ranked_pairs(std::span<const Id> sources, const Request& request,
                               const Ranker& ranker, bool unordered);

/// The best `count` of each of so many queries, but for those that excluded(query) lists. `search`
/// takes positions of queries, and is asked for longer lists where some are excluded.
std::vector<Ranking> without_excluded(Index queries, Index count,
                                      const std::function<Array<Id>(Id)>& excluded,
                                      const Ranker& search);

/// The ids of the first or second of each pair, as a column.
AnswerColumn id_column(std::string name, const Names& names, std::span<const ScoredPair> pairs,
                       Id Pair::*end);

AnswerColumn score_column(std::string name, std::span<const ScoredPair> pairs);

/// The double that has the float's shortest digits, so that 0.1 is not shown as 0.10000000149.
double as_printed(float value);

}  // namespace graphkeel
