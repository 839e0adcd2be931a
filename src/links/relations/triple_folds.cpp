#include "links/relations/triple_folds.hpp"

#include <algorithm>
#include <cmath>

#include "graph/facts.hpp"
#include "graph/hiding.hpp"
#include "graph/link_lists.hpp"

namespace graphkeel {
namespace {

/// About this share of the links, and at most about `most`. Those of one pair go together.
std::vector<Triple> sample_pairs(std::vector<Triple> links, double share, Index most,
                                 Random& random) {
  share = std::min(share, static_cast<double>(most) / (static_cast<double>(links.size()) + 1));
  const CounterRng draws = {random.word()};
  std::erase_if(links, [&](Triple link) {
    const Pair ends = ordered({link.source, link.target});
    return to_unit(draws(Index{ends.first} << 32 | ends.second).v[0]) >= share;
  });
  return links;
}

std::vector<Triple> hide_test(GraphData& graph, Random& random, const RelationFitConfig& config) {
  if (!graph.timed()) {
    const double most = static_cast<double>(config.max_test_links) /
                        static_cast<double>(std::max<Index>(graph.link_count(), 1));
    return split_triples(graph, std::min(config.test_share * config.fold_share, most), random);
  }
  GraphData past = graph;
  const std::vector<Triple> window = split_events(past, config.window_share, random);
  std::vector<Triple> test =
      sample_pairs(absent_from(past, window), config.test_share, config.max_test_links, random);
  for (const Triple link : test) hide_links(graph, rows_of(graph, link));
  hide_links(graph, untimed_spellings(graph, test, random));
  return test;
}

/// Hides all links of this share of the nodes that have attributes and links that are no events.
void hide_new_nodes(GraphData& graph, double share, TripleFold& fold, Random& random,
                    const RelationFitConfig& config) {
  if (graph.attributes.count() == 0) return;
  std::vector<std::uint8_t> flags(graph.size());
  for (Id row : graph.link_rows()) {
    const auto [a, b] = graph.links.ends[row];
    if (!graph.is_event(row)) flags[a] = flags[b] = 1;
  }
  std::vector<Id> nodes = all_ids(graph.size());
  std::erase_if(nodes,
                [&](Id node) { return flags[node] == 0 || !graph.attributes.describes(node); });
  const auto count = static_cast<Index>(share * static_cast<double>(nodes.size()));
  fold.new_nodes = sample(std::move(nodes), std::min(count, config.max_new_nodes), random);
  std::ranges::sort(fold.new_nodes);
  const auto new_ends = [&](Id row) {
    return std::ranges::binary_search(fold.new_nodes, graph.links.ends[row].first) +
           std::ranges::binary_search(fold.new_nodes, graph.links.ends[row].second);
  };
  std::vector<Id> rows = graph.link_rows();
  std::erase_if(rows, [&](Id row) { return new_ends(row) == 0; });
  hide_links(graph, rows);
  std::erase_if(rows, [&](Id row) { return graph.is_event(row) || new_ends(row) == 2; });
  fold.of_new_nodes = triples_at(graph, rows);
}

/// Hides the window of events that is `back` windows from the last, and a share of the other links.
TripleFold draw_fold(GraphData graph, Index back, double new_node_share, Random random,
                     const RelationFitConfig& config) {
  TripleFold fold;
  if (new_node_share > 0) hide_new_nodes(graph, new_node_share, fold, random, config);
  if (graph.timed()) {
    split_events(graph, 1 - std::pow(config.window_step, back), random, Hiding::observed);
    fold.hidden = split_events(graph, config.window_share, random, Hiding::observed);
  }
  std::ranges::copy(split_triples(graph, config.fold_share, random, Hiding::observed),
                    std::back_inserter(fold.hidden));
  std::ranges::sort(fold.hidden);
  fold.graph = std::make_shared<const GraphData>(std::move(graph));
  return fold;
}

}  // namespace

TripleSplit split_for_fit(const GraphData& graph, Index folds, std::uint64_t seed,
                          const RelationFitConfig& config) {
  Random random(seed, "relation test");
  GraphData rest = graph;
  TripleSplit split{hide_test(rest, random, config)};
  // The more folds there are to train on, the more each can spare.
  const auto times = static_cast<double>(folds);
  for (Index back = folds - 1; back >= 0; --back) {
    split.folds.push_back(
        draw_fold(rest, back, back == folds - 1 ? config.new_node_share * std::min(times, 3.0) : 0,
                  Random(seed, "relation cuts", back), config));
  }
  const std::vector<Triple> tune =
      sample_pairs(split.folds.back().hidden, config.tune_share * (1 + times) / 2,
                   config.max_tune_links, random);
  for (TripleFold& fold : split.folds)
    std::ranges::set_intersection(fold.hidden, tune, std::back_inserter(fold.tune));
  GraphData whole = graph;
  hide_new_nodes(whole, config.new_node_share, split.whole, random, config);
  split.whole.graph = std::make_shared<const GraphData>(std::move(whole));
  return split;
}

}  // namespace graphkeel
