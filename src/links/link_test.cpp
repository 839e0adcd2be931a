#include "links/link_test.hpp"

#include "graph/link_lists.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {

Fold with_matched_negatives(Fold fold) {
  const GraphData& graph = *fold.graph;
  auto& [positives, negatives] = fold.held.links;
  if (graph.timed() || positives.empty()) return fold;
  const std::vector<std::uint8_t> linked = linked_nodes(graph);
  for (std::size_t k = 0; k < std::min(positives.size(), negatives.size()); ++k) {
    const Pair link = graph.as_given(positives[k]);
    Pair other = graph.as_given(negatives[k]);
    if (linked[link.first] == 0) {
      other.first = link.first;
    } else if (linked[link.second] == 0) {
      other.second = link.second;
    }
    const auto [first, last] = graph.links.rows_between(other);
    if (first == last && graph.may_link(other.first, other.second)) negatives[k] = other;
  }
  return fold;
}

LinkTest::LinkTest(const Fold& fold, std::vector<TestHalf> halves)
    : fold_(fold), halves_(std::move(halves)) {
  constexpr Index kMaxQueries = 1000;
  const GraphData& graph = *fold.graph;
  if (!graph.oriented() && !graph.timed()) return;
  LinkSplit held = fold.held_links();
  // Some links keep their reverse, to teach replies. As in `evaluate`, a reply is no answer here.
  if (!graph.timed()) std::erase_if(held.pairs, [&](Pair link) { return graph.linked(link); });
  const Csr known = graph.timed() ? known_links(graph, LinkEnd::source) : adjacency(graph);
  const NodeFilter asks = [&](Id node) { return halves_.size() > 1 || halves_[0].asks(node); };
  // A node that hiding leaves without links would give its link away.
  const Allowed answers = graph.timed() ? predictable_nodes(graph) : linked_nodes(graph);
  if (!held.pairs.empty()) {
    lists_.try_emplace("lists", graph, held.pairs, known, answers, kMaxQueries, asks);
  }
  if (!held.repeats.empty())
    lists_.try_emplace("repeat_lists", graph, held.all_pairs(), no_links(graph), answers,
                       kMaxQueries, asks);
  std::erase_if(lists_, [](const auto& entry) { return entry.second.queries() == 0; });
}

std::map<std::string, TaskScore> LinkTest::scores(std::span<const Entrant> entrants,
                                                  const Context& context) const {
  std::map<std::string, TaskScore> all;
  TaskScore& links = all["links"];
  for (std::size_t h = 0; h < halves_.size(); ++h) {
    const TestHalf& half = halves_[h];
    const Entrant& entrant = entrants[h % entrants.size()];
    std::vector<float> positives;
    for (std::size_t k = 0; k < entrant.positives.size(); ++k) {
      const Pair link = fold_.held.links.positives[k];
      const bool is_reply = !fold_.graph->timed() && fold_.graph->linked(link);
      if (half.tests(link) && !is_reply) positives.push_back(entrant.positives[k]);
    }
    // The loop validates on the first half of the non-links, where only one half is tested.
    const auto negatives =
        entrant.negatives.subspan(halves_.size() > 1 ? 0 : entrant.negatives.size() / 2);
    links.cases += std::ssize(positives);
    if (!positives.empty())
      links.value += static_cast<double>(positives.size()) * auc(positives, negatives);
    if (entrant.predictor == nullptr) continue;
    for (const auto& [task, test] : lists_) {
      all[task].cases = test.queries();
      all[task].value +=
          test.of(*entrant.predictor, context, [&](Id node) { return half.asks(node); }).ndcg;
    }
  }
  if (links.cases == 0) return {};
  links.value /= static_cast<double>(links.cases);
  return all;
}

}  // namespace graphkeel
