#pragma once

#include <string>

#include "graph/split.hpp"
#include "links/rerank/reranker.hpp"
#include "links/stack/network_training.hpp"

namespace graphkeel {

struct RerankerFitConfig {
  static RerankerFitConfig at(Effort effort);

  Index max_windows = 12;             ///< the folds of events
  Index max_short_windows = 48;       ///< or up to so many, as a horizon makes them short
  Index max_folds = 6;                ///< and of other links
  Index max_fold_links = 20'000'000;  ///< over all folds, each of which computes its own features
  Index queries = 12000;              ///< over all folds
  /// Without direction, sides or times, there are few features: a quarter of the links, within
  /// these.
  Index min_plain_queries = 1000;
  Index max_plain_queries = 2000;
  double incoming_share = 0.2;        ///< of the queries, on a graph with sources and targets
  Index blend_queries = 1000;         ///< on the held-back links
  Index ranked_blend_queries = 4000;  ///< beside ranking vectors, whose blend has more weights
  /// As in LinkBlendConfig, from 400,000 links on. With under half as many, the network has few
  /// missing links to learn from, and it is 0.
  double simpler_cost = 0.06;
  double max_ease_work = 3e11;  ///< side^3, over all folds
  NetworkTrainingConfig network = {};
};

struct FittedReranker {
  RankingNetwork network;
  std::shared_ptr<const HistoryFeatures> features = {};  ///< of the tune fold, if asked for
};

/// The number of train folds that the graph can afford. With `held_window`, a window of events that
/// is held back from it counts as one.
Index reranker_folds(const GraphData& graph, bool held_window, const RerankerFitConfig& config);

/// Trains the network on the split's train folds. `left_out` names features.
FittedReranker fit_reranker(const Split& split, const std::vector<std::string>& left_out,
                            bool with_features, std::uint64_t seed, const Context& context,
                            const RerankerFitConfig& config = {});

/// Without a network: its one feature, which counts as the best, is the walk of three links.
FittedReranker walk_reranker(const GraphPtr& graph, const Context& context);

/// An estimate of the memory that it takes.
Index bytes_to_fit_reranker(const GraphData& graph, const RerankerFitConfig& config = {});

}  // namespace graphkeel
