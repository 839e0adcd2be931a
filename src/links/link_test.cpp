#include "links/link_test.hpp"

#include "graph/link_lists.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {

LinkTest::LinkTest(const Fold& fold, std::vector<TestHalf> halves)
    : fold_(fold), halves_(std::move(halves)) {
  constexpr Index kMaxQueries = 1000;
  const GraphView& graph = *fold.graph;
  if (!graph.oriented() && !graph.timed()) return;
  Array<Pair> all;
  for (const auto [source, relation, target] : fold.links) all.push_back({source, target});
  // Some links keep their reverse, to teach replies. As in `evaluate`, a reply is no answer here.
  const Csr& known = graph.timed() ? graph.known(LinkEnd::source) : graph.neighbours();
  Array<Pair> unknown = all;
  std::erase_if(unknown, [&](Pair link) { return known.has(link); });
  const NodeFilter asks = [&](Id node) { return halves_.size() > 1 || halves_[0].asks(node); };
  // A node that hiding leaves without links would give its link away.
  const Allowed answers = graph.timed() ? predictable_nodes(graph) : linked_nodes(graph);
  lists_.try_emplace(ScoredTask::lists, graph, unknown, known, answers, kMaxQueries, asks);
  if (graph.timed() && unknown.size() < all.size())
    lists_.try_emplace(ScoredTask::repeat_lists, graph, all, graph.no_links(), answers, kMaxQueries,
                       asks);
  std::erase_if(lists_, [](const auto& entry) { return entry.second.queries() == 0; });
}

std::map<ScoredTask, TaskScore> LinkTest::scores(std::span<const Entrant> entrants,
                                                 const Context& context) const {
  std::map<ScoredTask, TaskScore> all;
  TaskScore& links = all[ScoredTask::links];
  for (std::size_t h = 0; h < halves_.size(); ++h) {
    const TestHalf& half = halves_[h];
    const Entrant& entrant = entrants[h % entrants.size()];
    Array<float> positives;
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
