#include "evaluate/link_metrics.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "graph/link_lists.hpp"
#include "learn/search/candidates.hpp"
#include "learn/statistics/metrics.hpp"
#include "links/list_metrics.hpp"

namespace graphkeel {
namespace {

/// For the first 500 test links, the rank of each end from the other, or of the target alone if
/// links have a direction.
Metrics rank_metrics(const LinkPredictor& predictor, const Csr& true_links,
                     std::span<const Pair> links, bool directed, const Context& context) {
  const GraphData& graph = predictor.graph();
  Array<Id> sources;
  Array<Id> targets;
  for (const auto [a, b] : links.first(std::min<std::size_t>(links.size(), 500))) {
    sources.push_back(a);
    targets.push_back(b);
    if (directed) continue;
    sources.push_back(b);
    targets.push_back(a);
  }
  Array<double> ranks(sources.size());
  for_score_rows(sources, graph.size(), predictor.row_scorer(context), context,
                 [&](Index i, std::span<float> scores) {
                   const float wanted = scores[targets[i]];
                   exclude_known(graph, true_links, sources[i], scores);
                   ranks[i] = rank_among(wanted, scores);
                 });
  const auto mean = [&](const auto& of_rank) {
    double sum = 0;
    for (double rank : ranks) sum += of_rank(rank);
    return sum / static_cast<double>(ranks.size());
  };
  return {{"mrr", mean([](double rank) { return 1 / rank; })},
          {"hits@10", mean([](double rank) { return rank <= 10 ? 1 : 0; })},
          {"hits@100", mean([](double rank) { return rank <= 100 ? 1 : 0; })}};
}

/// The share of test links among the best pairs of the whole graph.
Metrics precision_metrics(const LinkPredictor& predictor, const GraphData& graph, const Csr& known,
                          Array<Pair> test, const Context& context) {
  for (Pair& link : test) link = graph.as_given(link);
  std::ranges::sort(test);
  const auto ranker = [&](std::span<const Id> sources, Index count) {
    return predictor.best_links(sources, count, {known, {}}, {}, context);
  };
  const Array<ScoredPair> best =
      best_overall(all_ids(graph.size()), 1000, ranker, !graph.one_way());
  Metrics metrics;
  for (const Index count : {100, 1000}) {
    const auto listed = std::span(best).first(std::min(count, std::ssize(best)));
    const auto right = std::ranges::count_if(listed, [&](ScoredPair each) {
      return std::ranges::binary_search(test, graph.as_given(each.pair));
    });
    metrics.emplace_back(
        fmt::format("precision@{}", count),
        static_cast<double>(right) / static_cast<double>(std::max<std::size_t>(listed.size(), 1)));
  }
  return metrics;
}

}  // namespace

LinkMetricFn separation_and_ranks(LabelledPairs test, Csr true_links, bool directed) {
  if (test.positives.empty()) fail("The graph has too few links to test on. Raise --test-share.");
  if (test.negatives.empty())
    fail("There is no non-link to test against: every pair of nodes is linked.");
  return [test = std::move(test), true_links = std::move(true_links), directed](
             const LinkPredictor& predictor, const Context& context) {
    Metrics metrics = separation(predictor.link_scores(test.positives, 1, context),
                                 predictor.link_scores(test.negatives, 1, context));
    std::ranges::move(rank_metrics(predictor, true_links, test.positives, directed, context),
                      std::back_inserter(metrics));
    return metrics;
  };
}

LinkMetricFn link_metrics(GraphPtr training, LabelledPairs test, Csr true_links, Csr known) {
  constexpr Index kMaxLists = 10000;
  LinkMetricFn ranked = separation_and_ranks(test, std::move(true_links), training->directed());
  return
      [ranked = std::move(ranked), training = std::move(training), known = std::move(known),
       links = std::move(test.positives)](const LinkPredictor& predictor, const Context& context) {
        Metrics metrics = ranked(predictor, context);
        std::ranges::move(precision_metrics(predictor, *training, known, links, context),
                          std::back_inserter(metrics));
        const ListScores lists =
            ListTest(*training, links, known, predictable_nodes(*training), kMaxLists)
                .of(predictor, context);
        metrics.insert(metrics.end(), {{"ndcg@20", lists.ndcg}, {"recall@20", lists.recall}});
        return metrics;
      };
}

MetricFn audit_metrics(Array<Pair> false_links) {
  return
      [false_links = std::move(false_links)](const Predictor& predictor, const Context& context) {
        const Array<float> trust = predictor.audit(context).trust;
        Array<float> suspicion[2];  // of the true links, and of the false ones
        const GraphData& graph = predictor.graph();
        const Array<Id> rows = graph.link_rows();
        for (std::size_t link = 0; link < trust.size(); ++link) {
          const bool is_false =
              std::ranges::binary_search(false_links, graph.links.pair(rows[link]), {}, ordered);
          suspicion[is_false ? 1 : 0].push_back(-trust[link]);
        }
        if (suspicion[1].empty()) fail("No false link could be added to audit. Raise --noise.");
        return separation(suspicion[1], suspicion[0]);
      };
}

}  // namespace graphkeel
