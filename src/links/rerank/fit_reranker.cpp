#include "links/rerank/fit_reranker.hpp"

#include <algorithm>
#include <cmath>

#include "graph/link_lists.hpp"
#include "links/rerank/pair_search.hpp"
#include "links/stack/query_sampler.hpp"

namespace graphkeel {
namespace {

Index query_count(const GraphData& graph, const RerankerFitConfig& config) {
  if (graph.oriented() || graph.timed()) return config.queries;
  return std::clamp(graph.link_count() / 4, config.min_plain_queries, config.max_plain_queries);
}

}  // namespace

RerankerFitConfig RerankerFitConfig::at(Effort effort) {
  if (effort == Effort::quick)
    return {.max_windows = 3, .max_folds = 2, .queries = 1500, .blend_queries = 200};
  if (effort == Effort::best)
    return {.queries = 20000,
            .min_plain_queries = 2000,
            .max_plain_queries = 6000,
            .max_ease_work = 1e13};
  return {};
}

Index reranker_folds(const GraphData& graph, bool held_window, const RerankerFitConfig& config) {
  const Index folds =
      std::clamp<Index>(config.max_fold_links / std::max<Index>(graph.link_count(), 1), 2,
                        graph.timed() ? config.max_windows : config.max_folds);
  const double each = std::max(std::pow(Ease::affordable_side(graph), 3), 1.0);
  return static_cast<Index>(std::min<double>(
             folds, std::max(config.max_ease_work / each, graph.timed() ? 2.0 : 1.0))) -
         (graph.timed() && held_window ? 1 : 0);
}

Index bytes_to_fit_reranker(const GraphData& graph, const RerankerFitConfig& config) {
  constexpr Index kRowsPerQuery = 90;
  const std::vector<Id> features = history_features_for(graph);
  const Index queries = std::min(query_count(graph, config), graph.link_count());
  return queries * kRowsPerQuery * (2 * std::ssize(features) + 4) + HistoryFeatures::bytes(graph);
}

FittedReranker fit_reranker(const Split& split, const std::vector<std::string>& left_out,
                            bool with_features, std::uint64_t seed, const Context& context,
                            const RerankerFitConfig& config) {
  const GraphPtr& graph = split.tune().graph;
  FittedReranker fitted{RankingNetwork(history_features_for(*graph, left_out))};
  const std::vector<Id>& columns = fitted.network.features;
  const Index wanted = query_count(*graph, config);
  std::vector<RankingExample> examples;
  for (Index back = 0; back < split.folds(); ++back) {
    // Random folds are alike, so a few large ones do.
    const Index count = graph->timed() ? wanted / split.folds() : wanted - std::ssize(examples);
    if (!graph->timed() && 3 * count < wanted) break;
    const Phase phase = context.phase("links/features");
    const Fold fold = split.train(back);
    if (fold.links.empty()) continue;
    const HistoryFeatures features(fold.graph, columns, context);
    QuerySampler(fold, linked_nodes(*fold.graph), pair_searches(features, nullptr, context),
                 Random(seed, "reranker queries", back))
        .sample(fold.links, count, config.incoming_share,
                [&](Index, const Rows& rows, View values) { examples.emplace_back(rows, values); });
  }
  context.beside(
      [&] {
        const Phase phase = context.phase("links/features");
        if (with_features)
          fitted.features = std::make_shared<HistoryFeatures>(graph, columns, context);
      },
      [&] {
        const Phase phase = context.phase("links/network");
        train_network(fitted.network, examples, seed, context, config.network);
      });
  return fitted;
}

}  // namespace graphkeel
