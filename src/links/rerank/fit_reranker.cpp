#include "links/rerank/fit_reranker.hpp"

#include <algorithm>
#include <cmath>

#include "links/rerank/query_sampler.hpp"

namespace graphkeel {
namespace {

void add_examples(const HistoryFeatures& features, std::span<const QueryPairs> queries,
                  const Context& context, std::vector<RankingExample>& examples) {
  for_batches(queries, [&](std::span<const QueryPairs> batch, std::span<const Pair> pairs) {
    const Matrix values = features.of(pairs, context);
    Index next = 0;
    for (const QueryPairs& query : batch) {
      examples.emplace_back(query.right, query.counts,
                            values.view().slice(next, std::ssize(query.pairs)));
      next += std::ssize(query.pairs);
    }
  });
}

/// Hides a fold of `graph`, or the last window of the share `kept` of its events.
LinkSplit hide_fold(GraphData& graph, double kept, Random& random,
                    const RerankerFitConfig& config) {
  const auto hide_share = [&](double share) {
    const std::vector<Id> rows = graph.link_rows();
    LinkSplit split = split_links(graph, rows, std::llround(share * std::ssize(rows)), random,
                                  ValidationConfig().one_way_share);
    hide_links(graph, split.rows);
    return split;
  };
  if (!graph.timed()) return hide_share(config.fold_share);
  hide_share(1 - kept);
  return hide_share(ValidationConfig().window_share);
}

Index fold_count(const GraphData& graph, const RerankerFitConfig& config) {
  const Index folds =
      std::clamp<Index>(config.max_fold_links / std::max<Index>(graph.link_count(), 1), 2,
                        graph.timed() ? config.max_windows : config.max_folds);
  const double each = std::max(std::pow(Ease::affordable_side(graph), 3), 1.0);
  return static_cast<Index>(
      std::min<double>(folds, std::max(config.max_ease_work / each, graph.timed() ? 2.0 : 1.0)));
}

Index query_count(const GraphData& graph, const RerankerFitConfig& config) {
  if (graph.oriented() || graph.timed()) return config.queries;
  return std::clamp(graph.link_count() / 4, config.min_plain_queries, config.max_plain_queries);
}

}  // namespace

RerankerFitConfig RerankerFitConfig::at(Effort effort) {
  if (effort == Effort::quick)
    return {.max_windows = 3, .max_folds = 2, .queries = 1500, .mix_queries = 200};
  if (effort == Effort::best)
    return {.queries = 20000,
            .min_plain_queries = 2000,
            .max_plain_queries = 6000,
            .max_ease_work = 1e13};
  return {};
}

Index bytes_to_fit_reranker(const GraphData& graph, const RerankerFitConfig& config) {
  constexpr Index kRowsPerQuery = 90;
  const std::vector<Id> features = history_features_for(graph);
  const Index queries = std::min(query_count(graph, config), graph.link_count());
  return queries * kRowsPerQuery * (2 * std::ssize(features) + 4) + HistoryFeatures::bytes(graph);
}

FittedReranker fit_reranker(const GraphPtr& graph, const std::vector<std::string>& left_out,
                            bool with_features, std::uint64_t seed, const Context& context,
                            const RerankerFitConfig& config) {
  FittedReranker fitted{RankingNetwork(history_features_for(*graph, left_out))};
  const std::vector<Id>& columns = fitted.network.features;
  // The held-back window is one of those that the budget allows.
  const Index folds = fold_count(*graph, config) - (graph->timed() && with_features ? 1 : 0);
  const Index wanted = query_count(*graph, config);
  std::vector<RankingExample> examples;
  for (Index fold = 0; fold < folds; ++fold) {
    // Random folds are alike, so a few large ones do.
    const Index count = graph->timed() ? wanted / folds : wanted - std::ssize(examples);
    if (!graph->timed() && 3 * count < wanted) break;
    const Phase phase = context.phase("links/features");
    auto past = std::make_shared<GraphData>(*graph);
    Random random(seed, "reranker cuts", fold);
    const LinkSplit hidden = hide_fold(*past, std::pow(config.window_step, fold), random, config);
    if (hidden.rows.empty()) break;
    const HistoryFeatures features(past, columns, context);
    add_examples(features,
                 sample_queries(features, hidden, nullptr, count, random, config, context), context,
                 examples);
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
