#pragma once

#include "model/answers/ranking.hpp"

namespace graphkeel {

/// For each source, the likeliest links from it that the graph does not have.
std::vector<Ranking> best_links(const ModelData& model, std::span<const Id> sources, Index count,
                                const Allowed& allowed = {}, float popularity = 1,
                                Index max_exact_pairs = kMaxExactPairs);

/// The chance that each pair is linked. `context` is the model's, and the scores are its plain
/// ones.
std::vector<double> link_probabilities(const ModelData& model, PairContext& context,
                                       std::span<const ScoredPair> pairs,
                                       double missing_share = Query().missing_share);

/// When the event that a probability speaks of is due: "the 27 days after 2004-10-26". Else "".
std::string probability_span(const ModelData& model);
void note_probability_span(const ModelData& model, const Query& query);

/// Those chances for the answers to a query, with its notes.
Column probability_column(const ModelData& model, PairContext& context, const Query& query,
                          std::vector<ScoredPair> answers);

}  // namespace graphkeel
