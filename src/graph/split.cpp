#include "graph/split.hpp"

#include <algorithm>
#include <cmath>

#include "graph/facts.hpp"
#include "graph/link_lists.hpp"
#include "graph/windows.hpp"

namespace graphkeel {
namespace {

/// About this share of the links, and at most about `most`. Those of one pair go together.
Array<Triple> sample_pairs(Array<Triple> links, double share, Index most, Random& random) {
  share = std::min(share, static_cast<double>(most) / (static_cast<double>(links.size()) + 1));
  const CounterRng draws = {random.word()};
  std::erase_if(links, [&](Triple link) {
    const Pair ends = ordered({link.source, link.target});
    return to_unit(draws(Index{ends.first} << 32 | ends.second).v[0]) >= share;
  });
  return links;
}

Array<Triple> hide_test(GraphData& graph, double window_share, Random& random,
                        const SplitConfig& config) {
  if (!graph.timed()) {
    const double most = static_cast<double>(config.max_test_links) /
                        static_cast<double>(std::max<Index>(graph.link_count(), 1));
    return split_triples(graph, std::min(config.test_share * config.fold_share, most), random);
  }
  GraphData past = graph;
  const Array<Triple> window = split_events(past, window_share, random);
  Array<Triple> test =
      sample_pairs(absent_from(past, window), config.test_share, config.max_test_links, random);
  for (const Triple link : test) hide_links(graph, rows_of(graph, link));
  hide_links(graph, untimed_spellings(graph, test, random));
  return test;
}

/// Hides all links of this share of the nodes that have attributes and links that are no events.
void hide_new_nodes(GraphData& graph, double share, Fold& fold, Random& random,
                    const SplitConfig& config) {
  if (graph.attributes.count() == 0) return;
  Array<std::uint8_t> flags(graph.size());
  for (Id row : graph.link_rows()) {
    const auto [a, b] = graph.links.ends[row];
    if (!graph.is_event(row)) flags[a] = flags[b] = 1;
  }
  Array<Id> nodes = all_ids(graph.size());
  std::erase_if(nodes,
                [&](Id node) { return flags[node] == 0 || !graph.attributes.describes(node); });
  const auto count = static_cast<Index>(share * static_cast<double>(nodes.size()));
  fold.new_nodes = sample(std::move(nodes), std::min(count, config.max_new_nodes), random);
  std::ranges::sort(fold.new_nodes);
  const auto new_ends = [&](Id row) {
    return std::ranges::binary_search(fold.new_nodes, graph.links.ends[row].first) +
           std::ranges::binary_search(fold.new_nodes, graph.links.ends[row].second);
  };
  Array<Id> rows = graph.link_rows();
  std::erase_if(rows, [&](Id row) { return new_ends(row) == 0; });
  hide_links(graph, rows);
  std::erase_if(rows, [&](Id row) { return graph.is_event(row) || new_ends(row) == 2; });
  fold.of_new_nodes = triples_at(graph, rows);
}

/// Hides this share of the links of a graph with one relation, and returns them.
Array<Triple> split_pairs(GraphData& graph, double share, Random& random) {
  const Array<Id> rows = graph.link_rows();
  const HiddenLinks hidden = split_links(graph, rows, std::llround(share * std::ssize(rows)),
                                         random, ValidationConfig().one_way_share);
  hide_links(graph, hidden.rows);
  return triples_at(graph, hidden.rows);
}

/// A node that hiding leaves without links must have lost one, which gives that link away. So each
/// such hidden link gets a non-link of the same node.
void match_negatives(const GraphData& graph, LabelledPairs& cases) {
  const Array<std::uint8_t> linked = linked_nodes(graph);
  for (std::size_t k = 0; k < std::min(cases.positives.size(), cases.negatives.size()); ++k) {
    const Pair link = graph.as_given(cases.positives[k]);
    Pair other = graph.as_given(cases.negatives[k]);
    if (linked[link.first] == 0) {
      other.first = link.first;
    } else if (linked[link.second] == 0) {
      other.second = link.second;
    }
    const auto [first, last] = graph.links.rows_between(other);
    if (first == last && graph.may_link(other.first, other.second)) cases.negatives[k] = other;
  }
}

}  // namespace

Fold with_links(Fold fold) {
  fold.graph = view_of(*fold.graph);
  if (fold.held.links.empty()) return fold;
  const GraphData& graph = *fold.graph;
  Array<Pair> links = fold.held.links.positives;
  if (!graph.timed()) {
    match_negatives(graph, fold.held.links);
  } else if (!fold.held.link_rows.empty()) {  // of which those are only a sample
    const Array<std::uint8_t> exists = predictable_nodes(graph);
    links = picked(graph.links.ends, fold.held.link_rows);
    std::erase_if(links, [&](Pair link) { return !exists[link.first] || !exists[link.second]; });
  }
  for (const Pair link : links)
    fold.links.push_back({graph.as_given(link).first, 0, graph.as_given(link).second});
  std::ranges::sort(fold.links);
  fold.links.erase(std::unique(fold.links.begin(), fold.links.end()), fold.links.end());
  return fold;
}

std::vector<TestHalf> TestHalf::of(const Fold& fold, bool cross_fitted) {
  constexpr Index kPlenty = 1000;  // cases, beside which the other half would add little
  const GraphData& graph = *fold.graph;
  // Each source joins the half that has fewer links so far.
  Array<std::uint8_t> halves(graph.size());
  const CounterRng coins{0, stream_key("test halves")};
  for (Id node = 0; node < graph.size(); ++node) halves[node] = coins(node).v[0] % 2;
  Array<bool> placed(graph.size());
  Index sizes[] = {0, 0};
  for (const Pair link : fold.held.links.positives) {
    const Id source = graph.as_given(link).first;
    if (!placed[source]) halves[source] = sizes[0] <= sizes[1] ? 0 : 1;
    placed[source] = true;
    ++sizes[halves[source]];
  }
  const SharedArray<std::uint8_t> shared = std::move(halves);
  std::vector<TestHalf> all = {{fold.graph, shared, 0}};
  if (cross_fitted && sizes[0] < kPlenty && sizes[1] > 0) all.push_back({fold.graph, shared, 1});
  return all;
}

bool TestHalf::tunes(Pair link) const {
  const bool both_ends_ask = !graph->directed() && (graph->bipartite() || graph->timed());
  return both_ends_ask ? !asks(link.first) && !asks(link.second) : !tests(link);
}

Split::Split(Fold held, Index folds, std::uint64_t seed, const SplitConfig& config)
    : folds_(folds),
      seed_(seed),
      config_(config),
      own_test_(false),
      window_share_(
          window_share(*held.graph, config.min_window_events / std::max<Index>(folds, 1))),
      rest_(held.graph),
      tune_(std::move(held)) {}

Split::Split(const GraphView& graph, Index folds, std::uint64_t seed, const SplitConfig& config,
             const GivenLinks& given)
    : folds_(folds),
      seed_(seed),
      config_(config),
      own_test_(true),
      window_share_(window_share(graph, config.min_window_events / folds)) {
  Random random(seed, "relation test");
  GraphData rest = graph;
  test_ = given.links.empty() ? hide_test(rest, window_share_, random, config)
                              : sample_pairs(absent_from(graph, given.links), config.test_share,
                                             config.max_test_links, random);
  rest_ = view_of(std::move(rest));
  tune_ = given.links.empty() ? draw(0) : Fold{.graph = rest_, .taught = {{}, given.span}};
  std::ranges::set_difference(given.links, test_, std::back_inserter(tune_.links));
  // The more folds there are to train on, the more each can spare.
  tune_.tune = sample_pairs(tune_.links, config.tune_share * static_cast<double>(1 + folds) / 2,
                            config.max_tune_links, random);
}

Fold Split::draw(Index back) const {
  Random random(seed_, own_test_ ? "relation cuts" : "reranker cuts", back);
  GraphData graph = *rest_;
  Fold fold;
  if (own_test_ && back == folds_ - 1) {
    hide_new_nodes(graph, config_.new_node_share * std::min(static_cast<double>(folds_), 3.0), fold,
                   random, config_);
  }
  if (graph.timed()) {
    const double later =
        graph.horizon > 0 ? config_.spread * static_cast<double>(back) / static_cast<double>(folds_)
                          : 1 - std::pow(config_.window_step, back);
    split_events(graph, later, random, Hiding::observed);
    fold.links = split_events(graph, window_share_, random, Hiding::observed);
  }
  if (graph.heterogeneous()) {
    std::ranges::copy(split_triples(graph, config_.fold_share, random, Hiding::observed),
                      std::back_inserter(fold.links));
    std::ranges::sort(fold.links);
  } else if (!graph.timed()) {
    fold.links = split_pairs(graph, config_.fold_share, random);
  }
  fold.graph = view_of(std::move(graph));
  return fold;
}

Fold Split::train(Index back) const {
  if (own_test_ && back == 0) return tune_;
  Fold fold = draw(back);
  std::ranges::set_intersection(fold.links, tune_.tune, std::back_inserter(fold.tune));
  return fold;
}

Fold Split::whole(const GraphPtr& graph) const {
  Random random(seed_, "new nodes of the whole");
  GraphData rest = *graph;
  Fold fold;
  hide_new_nodes(rest, config_.new_node_share, fold, random, config_);
  fold.graph = fold.new_nodes.empty() ? graph : view_of(std::move(rest));
  return fold;
}

}  // namespace graphkeel
