#include "links/rerank/fit_reranker.hpp"

#include <algorithm>
#include <cmath>

#include "graph/link_lists.hpp"
#include "graph/windows.hpp"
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
    return {.max_windows = 3,
            .max_short_windows = 8,
            .max_folds = 2,
            .queries = 1500,
            .blend_queries = 200,
            .ranked_blend_queries = 1000};
  if (effort == Effort::best)
    return {.queries = 20000,
            .min_plain_queries = 2000,
            .max_plain_queries = 6000,
            .max_ease_work = 1e13};
  return {};
}

Index reranker_folds(const GraphData& graph, bool held_window, const RerankerFitConfig& config) {
  const double window = window_share(graph, 1) * static_cast<double>(graph.link_count());
  const Index windows =
      graph.horizon == 0
          ? config.max_windows
          : std::clamp<Index>(std::llround(static_cast<double>(config.queries) / window),
                              config.max_windows, config.max_short_windows);
  const Index folds =
      std::clamp<Index>(config.max_fold_links / std::max<Index>(graph.link_count(), 1), 2,
                        graph.timed() ? windows : config.max_folds);
  const double each = std::max(std::pow(Ease::affordable_side(graph), 3), 1.0);
  return static_cast<Index>(std::min<double>(
             folds, std::max(config.max_ease_work / each, graph.timed() ? 2.0 : 1.0))) -
         (graph.timed() && held_window ? 1 : 0);
}

FittedReranker walk_reranker(const GraphPtr& graph, const Context& context) {
  RankingNetwork network({find_history_feature("three_links.plain")});
  network.best_feature = 0;
  auto features = std::make_shared<const HistoryFeatures>(graph, network.features, context);
  // Its logarithm sets in at its median among the walks' own proposals.
  Array<Pair> pairs;
  for (Id node = 0; node < graph->size();
       node += static_cast<Id>(chunk_count(graph->size(), 200))) {
    const auto is_new = [&](Id other) { return !graph->neighbours().has({node, other}); };
    const auto walked =
        features->walks().propose(features->history(), node, LinkEnd::source, 100, is_new);
    for (const Scored& each : walked[0]) pairs.push_back({node, each.id});
  }
  set_gains(network, features->of(pairs, context));
  return {std::move(network), std::move(features)};
}

Index bytes_to_fit_reranker(const GraphData& graph, const RerankerFitConfig& config) {
  constexpr Index kRowsPerQuery = 90;
  const Array<Id> features = history_features_for(graph);
  const Index queries = std::min(query_count(graph, config), graph.link_count());
  return queries * kRowsPerQuery * (2 * std::ssize(features) + 4) + HistoryFeatures::bytes(graph);
}

FittedReranker fit_reranker(const Split& split, const std::vector<std::string>& left_out,
                            bool with_features, std::uint64_t seed, const Context& context,
                            const RerankerFitConfig& config) {
  const GraphPtr& graph = split.tune().graph;
  FittedReranker fitted{RankingNetwork(history_features_for(*graph, left_out))};
  const Array<Id>& columns = fitted.network.features;
  const Index wanted = query_count(*graph, config);
  std::vector<RankingExample> examples;
  const auto add_examples = [&](const Fold& fold, Index number, Index count) {
    if (fold.links.empty()) return;
    const HistoryFeatures features(fold.graph, columns, context);
    QuerySampler(fold, linked_nodes(*fold.graph), pair_searches(features, {}, context),
                 Random(seed, "reranker queries", number), context)
        .sample(fold.links, count, config.incoming_share,
                [&](Index, const Rows& rows, View values) { examples.emplace_back(rows, values); });
  };
  std::optional<Phase> sampling(std::in_place, context.trace(), "links/features");
  add_examples({.graph = graph, .links = split.tune().taught.links}, split.folds(), wanted);
  const Index of_folds = wanted - std::ssize(examples);
  for (Index back = 0; back < split.folds() && 3 * of_folds >= wanted; ++back) {
    // Random folds are alike, so a few large ones do.
    const Index count = graph->timed() ? of_folds / split.folds() : wanted - std::ssize(examples);
    if (!graph->timed() && 3 * count < wanted) break;
    add_examples(split.train(back), back, count);
  }
  sampling.reset();
  context.beside(
      [&] {
        const Phase phase = context.phase("links/features");
        if (with_features)
          fitted.features = std::make_shared<HistoryFeatures>(graph, columns, context);
      },
      [&] {
        const Phase phase = context.phase("links/network");
        train_network(fitted.network, examples, seed, context, config.network);
        fitted.network.best_feature = best_single_feature(fitted.network, examples);
      });
  return fitted;
}

}  // namespace graphkeel
