// The ranking queries that a fold's hidden links answer, with weighted negatives.
#pragma once

#include "links/rerank/fit_reranker.hpp"

namespace graphkeel {

/// A query as pairs: its positives, and then a sample of its negatives.
struct QueryPairs {
  Index right = 0;
  std::vector<Pair> pairs;
  std::vector<double> counts;  ///< the weight of each
};

/// About `count` queries, of each kind in its share. With a first stage, that proposes negatives
/// too, and nodes without links take part if it can know them.
std::vector<QueryPairs> sample_queries(const HistoryFeatures& features, const LinkSplit& hidden,
                                       const Predictor* first_stage, Index count, Random random,
                                       const RerankerFitConfig& config, const Context& context);

/// Calls visit(the queries of a batch, their pairs in a row).
template <class Visit>
void for_batches(std::span<const QueryPairs> queries, const Visit& visit) {
  constexpr std::size_t kBatch = 128;
  for (std::size_t first = 0; first < queries.size(); first += kBatch) {
    const auto batch = queries.subspan(first, std::min(kBatch, queries.size() - first));
    std::vector<Pair> pairs;
    for (const QueryPairs& query : batch)
      pairs.insert(pairs.end(), query.pairs.begin(), query.pairs.end());
    visit(batch, pairs);
  }
}

}  // namespace graphkeel
