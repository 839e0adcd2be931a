#pragma once

#include <string>

#include "graph/split.hpp"
#include "links/rerank/network_training.hpp"
#include "links/rerank/reranker.hpp"

namespace graphkeel {

struct RerankerFitConfig {
  static RerankerFitConfig at(Effort effort);

  Index max_windows = 12;             ///< the folds of events
  Index max_folds = 6;                ///< and of other links
  Index max_fold_links = 20'000'000;  ///< over all folds, each of which computes its own features
  double fold_share = 0.1;
  double window_step = 0.9;  ///< each window ends at this share of the events before the next's end
  Index queries = 12000;     ///< over all folds
  /// Without direction, sides or times, there are few features: a quarter of the links, within
  /// these.
  Index min_plain_queries = 1000;
  Index max_plain_queries = 2000;
  double incoming_share = 0.2;  ///< of the queries, on a graph with sources and targets
  double repeat_share = 0.4;    ///< of the queries on events, which may be answered by known links
  Index max_right = 24;         ///< answers of a query
  Index shortlist = 150;
  Index mix_queries = 1000;     ///< on the held-back links
  double max_ease_work = 3e11;  ///< side^3, over all folds
  NetworkTrainingConfig network = {};
};

struct FittedReranker {
  RankingNetwork network;
  std::shared_ptr<const HistoryFeatures> features = {};  ///< of the graph itself, if asked for
};

/// Trains the network on folds of the links that `graph` shows, each hidden as the held-back links
/// are. It never sees those, so they can test it. `left_out` names features.
FittedReranker fit_reranker(const GraphPtr& graph, const std::vector<std::string>& left_out,
                            bool with_features, std::uint64_t seed, const Context& context,
                            const RerankerFitConfig& config = {});

/// An estimate of the memory that it takes.
Index bytes_to_fit_reranker(const GraphData& graph, const RerankerFitConfig& config = {});

}  // namespace graphkeel
