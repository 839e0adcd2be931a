// The tasks that are judged on links: hidden ones, false ones, and those of new nodes.
#include <algorithm>

#include "analysis/metrics.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "evaluate/eval_split.hpp"
#include "rerank/link_search.hpp"
#include "search/candidates.hpp"
#include "search/neighbours.hpp"

namespace graphkeel {
namespace {

/// From each end of the first 500 test links, the rank of the other end among all the nodes that
/// it could link to and is not `known` to.
Metrics rank_metrics(const Predictor& predictor, const GraphData& known,
                     std::span<const Pair> links, const Context& context) {
  std::vector<Id> sources;
  std::vector<Id> targets;
  for (const auto [a, b] : links.first(std::min<std::size_t>(links.size(), 500))) {
    sources.insert(sources.end(), {a, b});
    targets.insert(targets.end(), {b, a});
  }
  const Csr neighbours = adjacency(known);
  std::vector<double> ranks(sources.size());
  const auto scorer = [&](std::span<const Id> block, View scores) {
    predictor.link_rows(block, 1, scores, context);
  };
  for_score_rows(sources, known.size(), scorer, context, [&](Index i, std::span<float> scores) {
    const float wanted = scores[targets[i]];
    exclude_known(known, neighbours, sources[i], scores);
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

/// The share of test links among the best pairs of the whole graph, as `predict links --top` gives
/// them. No link of `training` is among those, even if it only validated.
Metrics precision_metrics(const Predictor& predictor, const GraphData& training,
                          std::vector<Pair> test, const Context& context) {
  std::ranges::transform(test, test.begin(), ordered);
  std::ranges::sort(test);
  const Csr known = adjacency(training);
  const auto ranker = [&](std::span<const Id> sources, Index count) {
    return search_links(predictor, known, sources, count, {}, {}, context);
  };
  const std::vector<ScoredPair> best = best_overall(all_ids(training.size()), 1000, ranker, true);
  Metrics metrics;
  for (const Index count : {100, 1000}) {
    const auto listed = std::span(best).first(std::min(count, std::ssize(best)));
    const auto right = std::ranges::count_if(listed, [&](ScoredPair each) {
      return std::ranges::binary_search(test, ordered(each.pair));
    });
    metrics.emplace_back(
        fmt::format("precision@{}", count),
        static_cast<double>(right) / static_cast<double>(std::max<std::size_t>(listed.size(), 1)));
  }
  return metrics;
}

MetricFn link_metrics(LabelledPairs test, GraphData known) {
  if (test.positives.empty()) fail("The graph has too few links to test on. Raise --test-share.");
  if (test.negatives.empty())
    fail("There is no non-link to test against: every pair of nodes is linked.");
  return [test = std::move(test), known = std::move(known)](const Predictor& predictor,
                                                            const Context& context) {
    Metrics metrics = separation(predictor.link_scores(test.positives, 1, context),
                                 predictor.link_scores(test.negatives, 1, context));
    std::ranges::move(rank_metrics(predictor, known, test.positives, context),
                      std::back_inserter(metrics));
    return metrics;
  };
}

MetricFn audit_metrics(std::vector<Pair> false_links) {
  return [false_links = std::move(false_links)](const Predictor& predictor,
                                                const Context& context) {
    const std::vector<float> trust = predictor.as<LinkAuditor>()->audit(context).trust;
    std::vector<float> suspicion[2];  // of the true links, and of the false ones
    const GraphData& graph = predictor.graph();
    const std::vector<Id> rows = graph.link_rows();
    for (std::size_t link = 0; link < trust.size(); ++link) {
      const bool is_false = std::ranges::binary_search(false_links, graph.links.pair(rows[link]));
      suspicion[is_false ? 1 : 0].push_back(-trust[link]);
    }
    if (suspicion[1].empty()) fail("No false link could be added to audit. Raise --noise.");
    return separation(suspicion[1], suspicion[0]);
  };
}

/// The user's test links, each once, in random order.
std::vector<Pair> given_test_links(const GraphData& graph, std::vector<Pair> links,
                                   Random& random) {
  std::erase_if(links, [&](Pair link) { return !graph.may_link(link.first, link.second); });
  std::ranges::transform(links, links.begin(), ordered);
  std::ranges::sort(links);
  links.erase(std::unique(links.begin(), links.end()), links.end());
  random.shuffle(links);
  return links;
}

}  // namespace

EvalSplit link_split(const GraphData& graph, const SplitSpec& spec) {
  Random random(spec.seed, "test links");
  const Index count = std::max<Index>(
      1, static_cast<Index>(spec.test_share * static_cast<double>(graph.link_count())));
  LinkSplit hidden;
  if (spec.test_links) {
    hidden.pairs = given_test_links(graph, *spec.test_links, random);
    hidden.rows = rows_of(graph, hidden.pairs);
  } else {
    hidden = split_links(graph, graph.link_rows(), count, random);
  }
  LabelledPairs test{std::move(hidden.pairs)};
  GraphData training = without_labels(graph);
  hide_links(training, hidden.rows);
  GraphData known = training;
  add_links(known, test.positives, random);
  test.negatives = draw_non_links(known, std::ssize(test.positives), random);
  std::vector<Pair> false_links = add_noise(training, known, test.negatives, spec);
  add_links(known, false_links, random);

  EvalSplit split{.training = std::make_shared<const GraphData>(std::move(training)),
                  .reserve = {.links = true}};
  split.note = fmt::format(
      "{} are tested against random non-links, and ranked among all nodes; 1 in 18 of the rest "
      "only validates.",
      counted(std::ssize(test.positives), "hidden link"));
  split.metrics["links"] = [ranked = link_metrics(test, std::move(known)),
                            training = split.training, links = test.positives](
                               const Predictor& predictor, const Context& context) {
    Metrics metrics = ranked(predictor, context);
    std::ranges::move(precision_metrics(predictor, *training, links, context),
                      std::back_inserter(metrics));
    return metrics;
  };
  split.metrics["audit"] = audit_metrics(std::move(false_links));
  return split;
}

EvalSplit new_node_split(const GraphData& graph, const SplitSpec& spec) {
  require_attributes_for_new_nodes(graph);
  // The nodes are renumbered as old, spare, tested. The spare ones are the usual validation share:
  // they stay out of training so that the figures compare with published ones.
  Random random(spec.seed, "new nodes");
  std::vector<Id> order = all_ids(graph.size());
  random.shuffle(order);
  const auto first_tested = static_cast<Id>((1 - spec.test_share) * graph.size());
  const Id old = first_tested - first_tested / 18;
  std::sort(order.begin(), order.begin() + old);
  GraphData known = without_labels(subgraph(graph, order));

  LabelledPairs test{known.links.ends.copy(),
                     draw_non_links(known, 2 * known.link_count(), random)};
  for (auto* pairs : {&test.positives, &test.negatives})
    std::erase_if(*pairs, [&](Pair pair) { return ordered(pair).second < first_tested; });
  random.shuffle(test.positives);

  GraphData training = subgraph(known, all_ids(old));
  add_links(known, add_noise(training, GraphData(training), {}, spec), random);
  EvalSplit split;
  set_graphs(split, std::move(training), known);
  split.note = fmt::format("{} are known by their attributes alone, and their links are tested.",
                           counted(graph.size() - first_tested, "new node"));
  split.metrics["new-nodes"] = link_metrics(std::move(test), std::move(known));
  return split;
}

}  // namespace graphkeel
