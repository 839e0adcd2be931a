#include "links/list_metrics.hpp"

#include <cmath>

#include "graph/hiding.hpp"
#include "graph/link_lists.hpp"

namespace graphkeel {

namespace {

Array<Id> passing(Array<Id> nodes, const NodeFilter& asks) {
  if (asks) std::erase_if(nodes, std::not_fn(asks));
  return nodes;
}

}  // namespace

ListTest::ListTest(const GraphData& graph, std::span<const Pair> hidden, const Csr& known,
                   Allowed allowed, Index max_queries, const NodeFilter& asks)
    : answers_(links_by_node(graph, hidden, LinkEnd::source)),
      known_(known),
      allowed_(std::move(allowed)) {
  Random random(0, "list queries");
  sources_ = sample(passing(answers_.filled_rows(), asks), max_queries, random);
}

ListScores ListTest::of(const LinkPredictor& predictor, const Context& context,
                        const NodeFilter& asks) const {
  const Array<Id> sources = passing(sources_, asks);
  const std::vector<Ranking> lists =
      predictor.best_links(sources, kListLength, {known_, allowed_}, {}, context);
  const auto gain = [](Index place) { return 1 / std::log2(static_cast<double>(place) + 2); };
  ListScores means;
  for (Index q = 0; q < std::ssize(sources); ++q) {
    const Index wanted = answers_.count(sources[q]);
    double ideal = 0;
    for (Index place = 0; place < std::min(wanted, kListLength); ++place) ideal += gain(place);
    for (Index place = 0; place < std::ssize(lists[q]); ++place) {
      if (!answers_.has({sources[q], lists[q][place].id})) continue;
      means.ndcg += gain(place) / ideal / static_cast<double>(queries());
      means.recall += 1 / static_cast<double>(wanted * queries());
    }
  }
  return means;
}

}  // namespace graphkeel
