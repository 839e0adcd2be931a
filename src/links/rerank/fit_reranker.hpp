#pragma once

#include <string>

#include "graph/split.hpp"
#include "links/rerank/network_training.hpp"
#include "links/rerank/reranker.hpp"

namespace graphkeel {

struct RerankerFitConfig {
  static RerankerFitConfig at(Effort effort);

  Index max_windows = 12;            ///< the cuts of events
  Index max_folds = 6;               ///< and of other links
  Index max_cut_links = 20'000'000;  ///< over all cuts, each of which computes its own features
  double fold_share = 0.1;
  double window_step = 0.9;  ///< each window ends at this share of the events before the next's end
  Index queries = 12000;     ///< over all cuts
  /// Without direction, sides or times, there are few features: a quarter of the links, within
  /// these.
  Index min_plain_queries = 1000;
  Index max_plain_queries = 2000;
  double incoming_share = 0.2;  ///< of the queries, on a graph with sources and targets
  double repeat_share = 0.4;    ///< of the queries on events, which may be answered by known links
  Index max_right = 24;         ///< answers of a query
  Index shortlist = 150;
  Index mix_queries = 1000;     ///< on the held-back links
  double max_ease_work = 3e11;  ///< side^3, over all cuts
  NetworkTrainingConfig network = {};
};

struct FittedReranker {
  Tensors tensors;
  std::shared_ptr<const HistoryFeatures> features;  ///< of the stage's graph, or null
};

/// The network learns from cuts of the stage's graph, each hidden as the held-back links are. The
/// first stage has trained on those cuts, so it is mixed in on the held-back links alone, if there
/// are any. `left_out` names features.
FittedReranker fit_reranker(const Stage& stage, const Predictor& first_stage,
                            const std::vector<std::string>& left_out, std::uint64_t seed,
                            const Context& context, const RerankerFitConfig& config = {});

/// An estimate of the memory that it takes.
Index bytes_to_fit_reranker(const GraphData& graph, const RerankerFitConfig& config = {});

}  // namespace graphkeel
