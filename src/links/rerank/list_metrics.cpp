#include "links/rerank/list_metrics.hpp"

#include <cmath>

#include "graph/hiding.hpp"
#include "graph/link_lists.hpp"

namespace graphkeel {

ListTest::ListTest(const GraphData& graph, std::span<const Pair> hidden, Csr known,
                   Index max_queries)
    : answers_(links_by_node(graph, hidden, LinkEnd::source)),
      known_(std::move(known)),
      allowed_(predictable_nodes(graph)) {
  Random random(0, "list queries");
  sources_ = sample(answers_.filled_rows(), max_queries, random);
}

ListScores ListTest::of(const Predictor& predictor, const Context& context) const {
  const std::vector<Ranking> lists =
      search_links(predictor, known_, sources_, kListLength, allowed_, {}, context);
  const auto gain = [](Index place) { return 1 / std::log2(static_cast<double>(place) + 2); };
  ListScores means;
  for (Index q = 0; q < queries(); ++q) {
    const Index wanted = answers_.count(sources_[q]);
    double ideal = 0;
    for (Index place = 0; place < std::min(wanted, kListLength); ++place) ideal += gain(place);
    for (Index place = 0; place < std::ssize(lists[q]); ++place) {
      if (!answers_.has({sources_[q], lists[q][place].id})) continue;
      means.ndcg += gain(place) / ideal / static_cast<double>(queries());
      means.recall += 1 / static_cast<double>(wanted * queries());
    }
  }
  return means;
}

}  // namespace graphkeel
